import type { BinaryReport } from "../../../worker/types.js";
import { baseName, formatShare, plural, printable } from "../lib/format.js";
import { shellLine } from "../lib/shell.js";
import { useStore } from "../lib/store.js";
import { IconButton } from "../shell/icon.js";
import { CommandLine } from "../shell/message.js";
import { symbolSources } from "../state/files.js";
import { removeFiles, workspace } from "../state/workspace.js";
import { CutText } from "../views/cells.js";
import { LongList } from "./long_list.js";

const STATUSES: Record<BinaryReport["status"], [label: string, tone: string]> = {
  found: ["Found", "good"],
  "found-by-name": ["Found by name", "good"],
  "in-recording": ["In the recording", ""],
  missing: ["Missing", "warning"],
  "wrong-build-id": ["Wrong build ID", "error"],
};

const FETCH_COMMANDS = new Map([
  ["Android", ["adb", "pull"]],
  ["OpenHarmony", ["hdc", "file", "recv"]],
]);

export function isWanting({ status }: BinaryReport): boolean {
  return status === "missing" || status === "wrong-build-id";
}

/** For a library inside an APK or HAP, the archive is what there is to fetch. */
function fetchLine(path: string, system: string): string | undefined {
  const command = FETCH_COMMANDS.get(system);
  const [file = ""] = path.split("!/");
  return command && /^\/[^/]/.test(file) ? shellLine([...command, file, "."]) : undefined;
}

function Binary({
  binary,
  whole,
  system,
}: {
  binary: BinaryReport;
  whole: number;
  system: string;
}) {
  const { path, status, buildId, foundAt, stacksCut } = binary;
  const [label, tone] = STATUSES[status];
  const gifts = [
    binary.hasNames && "names",
    binary.hasLines && "source lines",
    binary.hasUnwindTables && "unwind tables",
    binary.hasCode && "code",
  ];
  const needsFile = isWanting(binary) || stacksCut > 0;
  const facts = [
    ["Path", baseName(path) !== path && path],
    ["Build ID", needsFile && buildId],
    [status === "wrong-build-id" ? "Not used" : "From", foundAt],
    ["Its ID", status === "wrong-build-id" && (binary.foundBuildId || "none")],
    ["Gave", gifts.filter(Boolean).join(", ")],
    ["Cuts short", stacksCut > 0 && plural(stacksCut, "stack")],
  ] as const;
  const line = needsFile && fetchLine(path, system);
  return (
    <li class="binary-report">
      <h2>
        <CutText text={baseName(path) || path} />
        <span class="soft">{whole > 0 && formatShare(binary.weight, whole)}</span>
        <span class={`tag ${tone}`}>{label}</span>
      </h2>
      <dl class="facts small">
        {facts.map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{printable(value)}</dd>
              </div>
            ),
        )}
      </dl>
      {line && <CommandLine line={line} />}
    </li>
  );
}

export function SymbolsPanel() {
  const { report, files } = useStore(workspace);
  const { binaries = [], summaries = [] } = report ?? {};
  const whole = binaries.reduce((sum, { weight }) => sum + weight, 0);
  const system = summaries.find((summary) => summary.system)?.system ?? "";
  const sources = [...symbolSources(files)];
  return (
    <>
      <p class="soft">
        {binaries.length > 0
          ? "Drop binaries, a build folder, an APK or an archive anywhere on the page. They are matched by build ID."
          : "This recording names no binaries. Drop a mapping.txt if its names are obfuscated."}
      </p>
      <LongList label="Binaries" items={binaries}>
        {(binary) => <Binary key={binary.path + binary.buildId} {...{ binary, whole, system }} />}
      </LongList>
      {sources.length > 0 && <h2 class="caption">Symbol files that you gave</h2>}
      <LongList label="Symbol files" items={sources}>
        {([name, members]) => (
          <li key={name} class="row spread">
            <CutText text={name} />
            <span class="soft aside">
              {members.length > 1 ? plural(members.length, "file") : members[0]?.verdict?.symbols}
            </span>
            <IconButton
              icon="close"
              label={`Remove ${printable(name)}`}
              onClick={() => removeFiles(members)}
            />
          </li>
        )}
      </LongList>
    </>
  );
}
