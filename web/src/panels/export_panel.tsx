import { useState } from "preact/hooks";
import type { OptionValues } from "../../../worker/browser/protocol.js";
import type { OutputFormat } from "../../../worker/types.js";
import { catalog } from "../engine/workers.js";
import { plural } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { Icon, IconButton } from "../shell/icon.js";
import { CommandLine } from "../shell/message.js";
import { config } from "../state/config.js";
import { commandFor, type ExportPlan, planExport } from "../state/export_plan.js";
import { download, exporting, openIn, saveAs } from "../state/exports.js";
import { type OpenRecording, recordingsIn } from "../state/files.js";
import { selection, selectionFilters } from "../state/selection.js";
import { optionsFor, settings } from "../state/settings.js";
import { VIEWERS, type Viewer } from "../state/viewers.js";
import { chosenRecordings, workspace } from "../state/workspace.js";
import { isOffered, OptionField } from "./option_field.js";
import { Outcomes } from "./outcomes.js";

/** The page sets these itself. */
const IMPLIED_OPTIONS = ["zip", "measure"];

/** A format with one measure has the one that is on screen. */
function measureFor({ id }: OutputFormat): OptionValues {
  const { measure } = settings.state;
  const takesOne = catalog.state.options.some(
    (spec) => spec.name === "measure" && spec.outputs.includes(id),
  );
  const exists = workspace.state.analysis?.outline.measures.some(({ name }) => name === measure);
  return takesOne && exists ? { measure: [measure] } : {};
}

function Check(props: { checked: boolean; onChange(checked: boolean): void; label: string }) {
  return (
    <label>
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

/** While an export runs, buttons do nothing but keep the keyboard's focus. */
function whenIdle(action: () => void) {
  const isBusy = exporting.state.running !== undefined;
  return { "aria-disabled": isBusy, onClick: () => exporting.state.running || action() };
}

function Details({ plan }: { plan: ExportPlan }) {
  const { files, report } = workspace.state;
  const specs = catalog.state.options.filter(
    (spec) =>
      spec.outputs.includes(plan.format.id) &&
      !IMPLIED_OPTIONS.includes(spec.name) &&
      isOffered(spec, report),
  );
  const line = commandFor(plan, files);
  return (
    <div class="format-details">
      {specs.map((spec) => (
        <OptionField key={spec.name} spec={spec} />
      ))}
      {line && <CommandLine line={line} />}
      {line && files.some(({ isFromStore }) => isFromStore) && (
        <p class="soft">Add a copy of the symbol store with --symbols.</p>
      )}
      {window.showSaveFilePicker && (
        <button
          type="button"
          title="Writes straight to the file, so a large one needs its room on the disk only once"
          {...whenIdle(() => saveAs(plan))}
        >
          Save as…
        </button>
      )}
    </div>
  );
}

/** `plans` makes one plan for each file to download. */
function Format({ plan, plans }: { plan: ExportPlan; plans(): ExportPlan[] }) {
  const [isOpen, setOpen] = useState(false);
  const { id, label, opensWith } = plan.format;
  return (
    <li class="format">
      <button
        type="button"
        class="download"
        value={id}
        title="Download"
        {...whenIdle(() => download(plans()))}
      >
        <Icon name="download" />
        <strong>{label}</strong>
        <span class="soft">For {opensWith}</span>
      </button>
      <IconButton
        icon={isOpen ? "up" : "down"}
        label={`Options and command for ${label}`}
        isExpanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      />
      {isOpen && <Details plan={plan} />}
    </li>
  );
}

export function ExportPanel({ onShowSummary }: { onShowSummary(): void }) {
  const { report, files, chosen, loading } = useStore(workspace);
  const { thread, range } = useStore(selection);
  const { isBroken } = useStore(config);
  const formats = useStore(catalog).outputs.filter(({ id }) => report?.outputs.includes(id));
  useStore(settings);
  useStore(exporting);
  const [isNarrowed, setNarrowed] = useState(true);
  const [wantsEach, setWantsEach] = useState(false);

  const all = recordingsIn(files);
  const isEach = wantsEach && all.length > 1;
  const plan = (format: OutputFormat, recordings: OpenRecording[], more?: OptionValues) => {
    const ofScreen = !isEach && { ...measureFor(format), ...(isNarrowed && selectionFilters()) };
    return planExport(format, recordings, { ...optionsFor(format.id), ...ofScreen, ...more });
  };
  const viewerButton = (viewer: Viewer) => {
    const streams = report?.summaries.flatMap((summary) => summary.streams) ?? [];
    const [best] = viewer.formats(streams).flatMap(({ id, options }) => {
      const format = formats.find((known) => known.id === id);
      return format ? [plan(format, chosenRecordings(), options)] : [];
    });
    return (
      best && (
        <button
          key={viewer.name}
          type="button"
          title={viewer.url().origin}
          {...whenIdle(() => openIn(viewer, best))}
        >
          <Icon name="external" /> Open in {viewer.name}
        </button>
      )
    );
  };

  if (formats.length === 0) {
    return (
      <p class="soft">
        {loading ? "Finding out what this converts to…" : "There is nothing to export."}
      </p>
    );
  }
  const warningCount = report?.diagnostics.filter(({ severity }) => severity === "warning").length;
  const selected = [thread && "thread", range && "time"].filter(Boolean).join(" and ");
  return (
    <>
      {warningCount ? (
        <button type="button" class="warning-link" onClick={onShowSummary}>
          <Icon name="warning" /> Read {plural(warningCount, "warning")} about this recording
        </button>
      ) : null}
      {selected && !isEach && (
        <Check
          checked={isNarrowed}
          onChange={setNarrowed}
          label={`Only the selected ${selected}`}
        />
      )}
      {all.length > 1 && (
        <Check
          checked={wantsEach}
          onChange={setWantsEach}
          label={`One file for each of the ${all.length} recordings`}
        />
      )}
      <h2 class="caption">Download{chosen.length > 1 && !isEach && ", merged"}</h2>
      <ul aria-label="Formats">
        {formats.map((format) => (
          <Format
            key={format.id}
            plan={plan(format, chosenRecordings())}
            plans={() =>
              isEach ? all.map((one) => plan(format, [one])) : [plan(format, chosenRecordings())]
            }
          />
        ))}
      </ul>
      {!isBroken && <div class="viewers">{VIEWERS.map(viewerButton)}</div>}
      <Outcomes />
    </>
  );
}
