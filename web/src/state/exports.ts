// Conversions, one at a time and each in a worker of its own, beside the analysis.
import type { Converted } from "../../../worker/browser/protocol.js";
import type { Diagnostic } from "../../../worker/types.js";
import { withPipe } from "../engine/download_pipe.js";
import { isAbort, ProblemError, problemOf } from "../engine/problem.js";
import { downloadTimeMs, removeTemporaryFiles } from "../engine/temporary_files.js";
import { prepareWorkersSoon, takeWorker } from "../engine/workers.js";
import { formatBytes } from "../lib/format.js";
import { save } from "../lib/save.js";
import { Store } from "../lib/store.js";
import { Activity } from "./activity.js";
import type { ExportPlan } from "./export_plan.js";
import { filesFor } from "./files.js";
import type { Notice } from "./notices.js";
import { MAX_HAND_OFF_BYTES, sendTo, type Viewer } from "./viewers.js";
import { holdReading, workspace } from "./workspace.js";

export interface Outcome {
  name: string;
  /** What was done with it, such as "Saved". */
  deed?: string;
  size?: number;
  /** For as long as it is kept. */
  blob?: Blob | undefined;
  problem?: Notice;
  diagnostics: readonly Diagnostic[];
  /** The viewer that it was too large for, but can be sent to all the same. */
  heldBackFrom?: Viewer | undefined;
}

export const exporting = new Store<{ running: Activity | undefined; outcomes: readonly Outcome[] }>(
  {
    running: undefined,
    outcomes: [],
  },
);

workspace.subscribe(({ chosen }) => {
  if (chosen !== workspace.state.chosen) exporting.set({ outcomes: [] });
  if (workspace.state.files.length === 0) exporting.state.running?.cancel();
});

function record(outcome: Outcome): void {
  exporting.set({ outcomes: [...exporting.state.outcomes, outcome] });
}

/** For each output that is still kept, what starts its time anew. */
const renewals = new Map<Blob, () => void>();

function keepForDownload(blob: Blob, prefix: string): void {
  const forget = (outcome: Outcome) =>
    outcome.blob === blob ? { ...outcome, blob: undefined, heldBackFrom: undefined } : outcome;
  const remove = () => {
    renewals.delete(blob);
    exporting.set({ outcomes: exporting.state.outcomes.map(forget) });
    void removeTemporaryFiles(prefix);
  };
  let timer: number | undefined;
  const renew = () => {
    clearTimeout(timer);
    timer = window.setTimeout(remove, downloadTimeMs(blob.size));
  };
  renewals.set(blob, renew);
  renew();
}

export function saveAgain(blob: Blob, name: string): void {
  renewals.get(blob)?.();
  save(blob, name);
}

async function convert(
  plan: ExportPlan,
  activity: Activity,
  place: "downloads" | "viewer" | FileSystemFileHandle,
): Promise<Outcome> {
  const recordings = plan.recordings.map(({ key }) => key);
  const inputs = filesFor(workspace.state.files, recordings);
  const worker = await takeWorker();
  let result: Converted | undefined;
  try {
    activity.begin("Opening files", "files");
    const verdicts = await worker.call("addFiles", [inputs], activity.control);
    // Without a file that has changed since, the export would not be of what is shown.
    for (const { id, verdict, hasNamesake } of inputs) {
      const problem = verdict && !hasNamesake && verdicts.get(id)?.problem;
      if (problem) throw new ProblemError(problem);
    }
    activity.begin(`Writing ${plan.fileName}`);
    const target = typeof place === "string" ? undefined : place;
    const conversion = { recordings, options: plan.options, format: plan.format.id, target };
    const write = (pipe?: MessagePort) =>
      worker.call("convert", [{ ...conversion, pipe }], { ...activity.control, transfer: pipe });
    result = await (place === "downloads" ? withPipe(plan.fileName, write) : write());
    const { blob, size, report } = result;
    if (blob) keepForDownload(blob, worker.prefix);
    return { name: target?.name ?? plan.fileName, blob, size, diagnostics: report.diagnostics };
  } finally {
    worker.end({ keepsOutput: result?.blob !== undefined });
  }
}

function failed(name: string, error: unknown): Outcome {
  if (isAbort(error)) throw error;
  const problem = problemOf(error);
  return { name, problem, diagnostics: problem.report?.diagnostics ?? [] };
}

async function run(work: (activity: Activity) => Promise<void>): Promise<void> {
  const running = new Activity("Starting");
  exporting.set({ running, outcomes: [] });
  const resumeReading = holdReading();
  try {
    await work(running);
  } catch (error) {
    if (!isAbort(error)) throw error;
  } finally {
    resumeReading();
    prepareWorkersSoon();
    exporting.set({ running: undefined });
  }
}

/** One that fails does not stop the others. */
export function download(plans: readonly ExportPlan[]): Promise<void> {
  return run(async (activity) => {
    for (const plan of plans) {
      try {
        const outcome = await convert(plan, activity, "downloads");
        if (outcome.blob) save(outcome.blob, outcome.name);
        record({ ...outcome, deed: "Saved" });
      } catch (error) {
        record(failed(plan.fileName, error));
      }
    }
  });
}

/** Asks where, and writes there with no copy in the browser's storage. Call it in a click. */
export function saveAs(plan: ExportPlan): Promise<void> {
  return run(async (activity) => {
    let target: FileSystemFileHandle | undefined;
    try {
      target = await window.showSaveFilePicker?.({ suggestedName: plan.fileName });
      if (target) record({ ...(await convert(plan, activity, target)), deed: "Saved" });
    } catch (error) {
      // The dialog made an empty file.
      const removeIfEmpty = (file: File) => (file.size === 0 ? target?.remove?.() : undefined);
      await target
        ?.getFile()
        .then(removeIfEmpty)
        .catch(() => {});
      record(failed(plan.fileName, error));
    }
  });
}

function tooLarge(viewer: Viewer, outcome: Outcome, size: number): Outcome {
  const problem = {
    message: `at ${formatBytes(size)}, this is likely too large for ${viewer.name}`,
    remedy: "Select one thread or a shorter time, or set --min-duration-ns or --max-depth.",
  };
  return { ...outcome, problem, heldBackFrom: size <= MAX_HAND_OFF_BYTES ? viewer : undefined };
}

/** Call it in a click. With an outcome in place of a plan, it sends that whatever its size. */
export function openIn(viewer: Viewer, what: ExportPlan | Outcome): Promise<void> {
  const tab = window.open(viewer.url());
  return run(async (activity) => {
    const isPlan = "format" in what;
    let outcome: Outcome = isPlan ? { name: what.fileName, diagnostics: [] } : what;
    let isSent = false;
    try {
      if (!tab) {
        const remedy = "Allow pop-ups for this page, or download the file and open it there.";
        throw new ProblemError({
          kind: "input",
          message: "the browser blocked the new tab",
          remedy,
        });
      }
      if (isPlan) outcome = await convert(what, activity, "viewer");
      const { name, size, diagnostics, blob = new Blob() } = outcome;
      if (isPlan && blob.size > viewer.comfortableBytes) {
        return record(tooLarge(viewer, outcome, blob.size));
      }
      activity.begin(`Waiting for ${viewer.name}`);
      await sendTo(viewer, tab, { blob, name }, activity.signal);
      isSent = true;
      record({ name, size, diagnostics, blob, deed: `Sent to ${viewer.name}:` });
    } catch (error) {
      record({ ...outcome, ...failed(outcome.name, error) });
    } finally {
      if (!isSent) tab?.close();
    }
  });
}
