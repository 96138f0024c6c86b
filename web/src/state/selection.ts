// What the user has picked out of the analysis. It outlasts a new reading of the same recordings.
import type { OptionValues } from "../../../worker/browser/protocol.js";
import type { FunctionKey, Interval, ThreadKey } from "../../../worker/browser/view_types.js";
import { Viewport } from "../chart/viewport.js";
import { isAbort, problemOf } from "../engine/problem.js";
import { Store } from "../lib/store.js";
import { Activity } from "./activity.js";
import { notify } from "./notices.js";
import { settings } from "./settings.js";
import { type Analysis, workspace } from "./workspace.js";

interface Selection {
  thread: ThreadKey | null;
  range: Interval | null;
  search: string;
  picked: FunctionKey | null;
  /** The function that the flame graph starts from. */
  focus: FunctionKey | null;
  /** The range that the worker's answers are for. It follows `range` when `narrowing` ends. */
  narrowedTo: Interval | null;
  narrowing: Activity | undefined;
}

const NOTHING: Omit<Selection, "narrowing"> = {
  thread: null,
  range: null,
  search: "",
  picked: null,
  focus: null,
  narrowedTo: null,
};

export const selection = new Store<Selection>({ ...NOTHING, narrowing: undefined });
export const flameViewport = new Viewport();
export const timeViewport = new Viewport();

/** Where the selection's times count from, by the recording's clock. */
let origin = 0n;

export function sameFunction(a: FunctionKey | null | undefined, b: FunctionKey | null): boolean {
  return a?.name === b?.name && a?.binary === b?.binary;
}

export function sameThread(a: ThreadKey, b: ThreadKey | null): boolean {
  return a.pid === b?.pid && a.tid === b.tid;
}

function rangeFilters(range: Interval | null): OptionValues {
  if (!range) return {};
  return {
    "begin-ns": [String(origin + BigInt(Math.floor(range.begin)))],
    "end-ns": [String(origin + BigInt(Math.ceil(range.end)))],
  };
}

function threadFilters(thread: ThreadKey | null): OptionValues {
  if (!thread) return {};
  const isTidShared = workspace.state.analysis?.outline.threads.some(
    ({ pid, tid }) => tid === thread.tid && pid !== thread.pid,
  );
  return { ...(isTidShared && { pid: [String(thread.pid)] }), tid: [String(thread.tid)] };
}

/** The thread and the range, as options of the core. */
export function selectionFilters(): OptionValues {
  const { thread, range } = selection.state;
  return { ...threadFilters(thread), ...rangeFilters(range) };
}

export async function selectRange(range: Interval | null): Promise<void> {
  const { analysis } = workspace.state;
  if (!analysis) return;
  selection.state.narrowing?.cancel();
  const narrowing = new Activity("Reading the selection");
  selection.set({ range, narrowing });
  try {
    await analysis.worker.call("narrow", [rangeFilters(range)], narrowing.control);
    selection.set({ narrowedTo: range, narrowing: undefined });
  } catch (error) {
    if (selection.state.narrowing !== narrowing) return;
    selection.set({ narrowing: undefined });
    if (workspace.state.analysis !== analysis) return;
    if (!isAbort(error)) notify(problemOf(error));
    if (range) await selectRange(null);
  }
}

/** New symbols can change when the first slice begins, and which threads have any. */
function carryOver({ outline }: Analysis): void {
  const shift = Number(origin - BigInt(outline.firstTimeNs));
  origin = BigInt(outline.firstTimeNs);
  timeViewport.setExtent(Math.max(outline.durationNs, 1), shift);
  const { thread, range } = selection.state;
  const begin = Math.max((range?.begin ?? 0) + shift, 0);
  const end = Math.min((range?.end ?? 0) + shift, outline.durationNs);
  const hasThread = outline.threads.some((other) => sameThread(other, thread));
  selection.set({ thread: hasThread ? thread : null, range: null, narrowedTo: null });
  if (range && begin < end) void selectRange({ begin, end });
}

workspace.subscribe((before) => {
  const { chosen, analysis } = workspace.state;
  if (chosen !== before.chosen) {
    selection.set(NOTHING);
    flameViewport.reset();
    timeViewport.reset();
  }
  if (analysis && analysis !== before.analysis) carryOver(analysis);
});

// A place in one flame graph means nothing in another.
selection.subscribe(({ thread, focus }) => {
  if (thread !== selection.state.thread || focus !== selection.state.focus) flameViewport.reset();
  if (thread !== selection.state.thread) timeViewport.scrollTop = 0;
});
settings.subscribe(({ inverted, measure }) => {
  const now = settings.state;
  if (inverted !== now.inverted || measure !== now.measure) flameViewport.reset();
});
