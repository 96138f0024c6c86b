// The open files, and the analysis of the chosen recordings. Any change reads them again, in a new
// worker, while the last analysis of the same recordings stays on screen.
import type { OptionValues, Problem, TaskProgress } from "../../../worker/browser/protocol.js";
import type { Outline } from "../../../worker/browser/view_types.js";
import type { Report } from "../../../worker/types.js";
import { isAbort, problemOf } from "../engine/problem.js";
import type { WorkerClient } from "../engine/worker_client.js";
import { prepareWorkersSoon, takeWorker } from "../engine/workers.js";
import { baseName, plural } from "../lib/format.js";
import { Store } from "../lib/store.js";
import { Activity } from "./activity.js";
import { config } from "./config.js";
import {
  explainRejects,
  filesFor,
  type GivenFile,
  type OpenFile,
  type OpenRecording,
  recordingsIn,
  withFiles,
  withVerdicts,
} from "./files.js";
import { notices, notify } from "./notices.js";
import { optionsFor, settings, settingsLoaded } from "./settings.js";
import { fetchFromStore, forgetStoreAnswers, wantedFromStore } from "./symbol_store.js";

export interface Analysis {
  worker: WorkerClient;
  outline: Outline;
}

interface Workspace {
  files: readonly OpenFile[];
  /** The keys of the recordings that are shown, merged. Replaced only when they change. */
  chosen: readonly string[];
  analysis: Analysis | undefined;
  /** Of the chosen recordings. It can be there before the analysis, and after a failure. */
  report: Report | undefined;
  problem: Problem | undefined;
  loading: Activity | undefined;
  /** The user cancelled, so what is shown lacks the latest files or options. */
  isStale: boolean;
}

/** An export and a reading each keep a second processor busy with the browser's file access. */
const MIN_PROCESSORS_FOR_BOTH = 4;

const NOTHING_SHOWN = { analysis: undefined, report: undefined, problem: undefined };

export const workspace = new Store<Workspace>({
  files: [],
  chosen: [],
  loading: undefined,
  isStale: false,
  ...NOTHING_SHOWN,
});

workspace.subscribe(({ analysis }) => {
  if (analysis !== workspace.state.analysis) analysis?.worker.end();
});

/** The worker that is reading the recordings for their views. */
let reader: WorkerClient | undefined;

/** With few processors, an export that the user waits for goes first. Returns what ends that. */
export function holdReading(): () => void {
  const held = navigator.hardwareConcurrency < MIN_PROCESSORS_FOR_BOTH ? reader : undefined;
  const { loading } = workspace.state;
  const hold = (isHeld: boolean) => {
    held?.setHeld(isHeld);
    if (held) loading?.setHeld(isHeld);
  };
  hold(true);
  return () => hold(false);
}

/** Those of the latest reading. */
let optionsInUse: OptionValues = {};

function sameOptions(a: OptionValues, b: OptionValues): boolean {
  const text = (options: OptionValues) =>
    JSON.stringify(options, (_, value) =>
      value instanceof File ? [value.name, value.lastModified] : value,
    );
  return text(a) === text(b);
}

settings.subscribe(() => {
  if (workspace.state.chosen.length > 0 && !sameOptions(optionsFor(), optionsInUse)) void reload();
});

export function chosenRecordings(): OpenRecording[] {
  const chosen = new Set(workspace.state.chosen);
  return recordingsIn(workspace.state.files).filter(({ key }) => chosen.has(key));
}

export function titleOf(recordings: readonly OpenRecording[]): string {
  const [first] = recordings;
  return first && recordings.length === 1
    ? baseName(first.name)
    : plural(recordings.length, "recording");
}

let hasHadFiles = false;

export function addFiles(given: readonly GivenFile[]): void {
  if (given.length === 0) return;
  // What was said of the last files is past. What was said as the page opened is still to be read.
  if (hasHadFiles) notices.set({ list: [] });
  hasHadFiles = true;
  workspace.set({ files: withFiles(workspace.state.files, given) });
  void reload();
}

export function removeFiles(unwanted: readonly OpenFile[]): void {
  const ids = new Set(unwanted.map(({ id }) => id));
  workspace.set({ files: workspace.state.files.filter(({ id }) => !ids.has(id)) });
  settleChoice([]);
  void reload();
}

export function choose(chosen: readonly string[]): void {
  workspace.set({ chosen, ...NOTHING_SHOWN });
  void reload();
}

export function closeAll(): void {
  workspace.state.loading?.cancel();
  forgetStoreAnswers();
  notices.set({ list: [] });
  workspace.set({ files: [], chosen: [], loading: undefined, isStale: false, ...NOTHING_SHOWN });
}

/** Shows the first new recording; with none, what is left of the choice, or else the last. */
function settleChoice(fresh: readonly OpenRecording[]): void {
  const { files, chosen } = workspace.state;
  const left = chosenRecordings();
  if (fresh.length === 0 && left.length === chosen.length) return;
  const next = [fresh.slice(0, 1), left, recordingsIn(files).slice(-1)].find((list) => list.length);
  workspace.set({ chosen: next?.map(({ key }) => key) ?? [], ...NOTHING_SHOWN });
}

/** Gives the worker its files. Returns whether they were only new ones of no use. */
async function identify(worker: WorkerClient, activity: Activity): Promise<boolean> {
  const inputs = filesFor(workspace.state.files, workspace.state.chosen);
  activity.begin("Opening files", "files");
  const verdicts = await worker.call("addFiles", [inputs], activity.control);
  const { files, news } = withVerdicts(workspace.state.files, verdicts);
  const hadAll = inputs.every(({ id, verdict }) => !verdict || !verdicts.get(id)?.problem);
  explainRejects(news);
  workspace.set({ files });
  settleChoice(recordingsIn(news).sort((a, b) => a.name.localeCompare(b.name, "en")));
  return hadAll && news.length > 0 && news.every(({ verdict }) => verdict?.problem);
}

async function analyze(worker: WorkerClient, activity: Activity): Promise<void> {
  activity.begin(`Reading ${titleOf(chosenRecordings())}`);
  optionsInUse = optionsFor();
  const onProgress = (progress: TaskProgress) => {
    activity.onProgress(progress);
    if (progress.report && !workspace.state.report) workspace.set({ report: progress.report });
  };
  const source = { recordings: workspace.state.chosen, options: optionsInUse };
  try {
    const control = { signal: activity.signal, onProgress };
    const { report, outline } = await worker.call("analyze", [source], control);
    worker.onBreak = (problem) => workspace.set({ analysis: undefined, problem });
    workspace.set({ analysis: { worker, outline }, report, problem: undefined, isStale: false });
  } catch (error) {
    if (isAbort(error)) throw error;
    const problem = problemOf(error);
    const report = problem.report ?? workspace.state.report;
    workspace.set({ analysis: undefined, report, problem, isStale: false });
  }
}

/** Returns whether the store had anything. What it gives can lead to further binaries. */
async function consultStore(activity: Activity): Promise<boolean> {
  const { symbolStore } = config.state;
  const wanted = wantedFromStore(workspace.state.report?.binaries ?? []);
  if (!symbolStore || wanted.length === 0) return false;
  const found = await fetchFromStore(symbolStore, wanted, activity);
  workspace.set({ files: withFiles(workspace.state.files, found) });
  return found.length > 0;
}

async function read(activity: Activity, wasCurrent: boolean): Promise<void> {
  const worker = await takeWorker();
  reader = worker;
  try {
    await settingsLoaded;
    const isUnchanged = (await identify(worker, activity)) && wasCurrent;
    const { chosen, analysis } = workspace.state;
    if (chosen.length > 0 && !(isUnchanged && analysis)) await analyze(worker, activity);
  } finally {
    if (reader === worker) reader = undefined;
    if (workspace.state.analysis?.worker !== worker) worker.end();
  }
}

export async function reload(): Promise<void> {
  const { loading, isStale } = workspace.state;
  loading?.cancel();
  const activity = new Activity("Starting");
  workspace.set({ loading: activity });
  try {
    await read(activity, !loading && !isStale);
    while (await consultStore(activity)) await read(activity, false);
  } catch (error) {
    if (workspace.state.loading !== activity) return;
    // Files that were never looked at would otherwise fail, or be cancelled, again and again.
    const files = workspace.state.files.filter(({ verdict }) => verdict);
    workspace.set({ files, isStale: workspace.state.chosen.length > 0 });
    settleChoice([]);
    if (!isAbort(error)) notify(problemOf(error));
  } finally {
    if (workspace.state.loading === activity) workspace.set({ loading: undefined });
    if (!workspace.state.loading) prepareWorkersSoon();
  }
}
