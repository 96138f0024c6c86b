// Where the timeline holds only clusters, reads what is on screen again once the view has rested.
import type { Interval } from "../../../worker/browser/view_types.js";
import { holds, lengthOf, widen } from "../chart/viewport.js";
import { isAbort, problemOf } from "../engine/problem.js";
import { Store } from "../lib/store.js";
import { Activity } from "./activity.js";
import { notify } from "./notices.js";
import { timeViewport } from "./selection.js";
import { workspace } from "./workspace.js";

const REST_MS = 250;
/** On each side, in shares of the screen. */
const MARGIN = 2;
/** Reading again gains nothing until the screen is this much shorter than the last window. */
const MIN_GAIN = 20;

/** `revision` counts the readings, after each of which the timeline asks again. */
export const detail = new Store<{ reading: Activity | undefined; revision: number }>({
  reading: undefined,
  revision: 0,
});

/** Read or being read. One that the user cancelled is not tried again either. */
let lastWindow: Interval | undefined;
let timer: number | undefined;

workspace.subscribe(({ analysis }) => {
  if (analysis !== workspace.state.analysis) lastWindow = undefined;
});

async function readShown(): Promise<void> {
  const { analysis } = workspace.state;
  const shown = timeViewport.goal;
  const isRead = lastWindow && holds(lastWindow, widen(shown, MARGIN / 4));
  if (!analysis || (lastWindow && isRead && lengthOf(lastWindow) < lengthOf(shown) * MIN_GAIN))
    return;

  detail.state.reading?.cancel();
  const reading = new Activity("Reading this time in detail");
  lastWindow = widen(shown, MARGIN);
  detail.set({ reading });
  try {
    await analysis.worker.call("readDetail", [lastWindow], reading.control);
  } catch (error) {
    if (!isAbort(error) && workspace.state.analysis === analysis) notify(problemOf(error));
  }
  if (detail.state.reading !== reading) return;
  detail.set({ reading: undefined, revision: detail.state.revision + 1 });
}

/** Call it with each answer of the worker. */
export function wantDetail(isCoarse: boolean): void {
  clearTimeout(timer);
  if (isCoarse) timer = window.setTimeout(readShown, REST_MS);
}
