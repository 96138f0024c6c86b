import type { Diagnostic, Summary } from "../../../worker/types.js";
import { formatCount, formatDuration, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { IconButton } from "../shell/icon.js";
import { Message } from "../shell/message.js";
import { type OpenRecording, recordingsIn } from "../state/files.js";
import { choose, removeFiles, workspace } from "../state/workspace.js";
import { CutText } from "../views/cells.js";
import { LongList } from "./long_list.js";

const MAX_EVENTS = 12;

function factsOf(summary: Summary): [string, string][] {
  const { events, unixTimeMs, durationNs, threadCount } = summary;
  const counts = events
    .toSorted((a, b) => b.count - a.count)
    .map(({ name, count }) => `${printable(name)}: ${formatCount(count)}`);
  if (counts.length > MAX_EVENTS)
    counts.splice(MAX_EVENTS, Infinity, `and ${counts.length - MAX_EVENTS} more`);
  const texts: [string, string][] = [
    ["Format", summary.format],
    ["Device", summary.device],
    ["System", [summary.system, summary.architecture].filter(Boolean).join(", ")],
    ["Command", summary.command],
    ["App version", summary.appVersion],
    ["Recorded", unixTimeMs === null ? "" : new Date(unixTimeMs).toLocaleString()],
    ["Duration", durationNs > 0 ? formatDuration(durationNs) : ""],
    ["Clock", summary.clock],
    ["Threads", threadCount > 0 ? formatCount(threadCount) : ""],
    ...summary.facts.map(({ label, value }): [string, string] => [label, value]),
  ];
  const facts = texts.map(([label, value]): [string, string] => [
    printable(label),
    printable(value),
  ]);
  return [...facts, ["Events", counts.join("\n")] as [string, string]].filter(([, value]) => value);
}

/** Warnings first. */
export function Diagnostics({ list }: { list: readonly Diagnostic[] }) {
  const rank = ({ severity }: Diagnostic) => (severity === "warning" ? 0 : 1);
  return (
    <LongList label="Diagnostics" items={list.toSorted((a, b) => rank(a) - rank(b))}>
      {(diagnostic) => (
        <li key={diagnostic.message}>
          <Message notice={diagnostic} tone={diagnostic.severity} />
        </li>
      )}
    </LongList>
  );
}

function Recordings({ recordings }: { recordings: OpenRecording[] }) {
  const { chosen } = useStore(workspace);
  const toggle = (toggled: string) =>
    choose(
      recordings.map(({ key }) => key).filter((key) => chosen.includes(key) !== (key === toggled)),
    );
  return (
    <>
      <h2 class="caption">Recordings to merge</h2>
      <LongList label="Recordings" items={recordings}>
        {({ key, name, file }) => (
          <li key={key} class="row spread">
            <label>
              <input
                type="checkbox"
                checked={chosen.includes(key)}
                disabled={chosen.length === 1 && chosen.includes(key)}
                onChange={() => toggle(key)}
              />
              <CutText text={name} />
            </label>
            <IconButton
              icon="close"
              label={`Close ${printable(file.name)}`}
              onClick={() => removeFiles([file])}
            />
          </li>
        )}
      </LongList>
    </>
  );
}

export function SummaryPanel() {
  const { report, files } = useStore(workspace);
  const { diagnostics = [], summaries = [] } = report ?? {};
  const recordings = recordingsIn(files);
  return (
    <>
      {diagnostics.length > 0 && <Diagnostics list={diagnostics} />}
      {recordings.length > 1 && <Recordings recordings={recordings} />}
      <LongList label="Summaries" items={summaries}>
        {(summary) => (
          <li>
            <h2>{printable(summary.file)}</h2>
            <dl class="facts">
              {factsOf(summary).map(([label, value]) => (
                <div key={label + value}>
                  <dt>{label}</dt>
                  <dd>{value}</dd>
                </div>
              ))}
            </dl>
          </li>
        )}
      </LongList>
    </>
  );
}
