import { useCallback, useMemo } from "preact/hooks";
import type { Interval, Lens, Measure, Totals } from "../../../worker/browser/view_types.js";
import { useStore } from "../lib/store.js";
import { useAnswer } from "../lib/use_answer.js";
import type { ViewName } from "../state/link.js";
import { selection } from "../state/selection.js";
import { settings } from "../state/settings.js";
import type { Analysis } from "../state/workspace.js";

/** All that the worker's answers depend on: with a new one, every question is asked again. */
export interface Scene extends Analysis {
  lens: Lens;
  measure: Measure;
  range: Interval | null;
}

export interface ViewProps {
  scene: Scene;
  totals: Totals;
}

const NO_MEASURE = { name: "", unit: "" };
const NO_TOTALS = { total: Number.NaN, matchCount: 0, matchWeight: 0 };

/** Branch data can have functions that no stack has, so the hot code counts its own matches. */
async function sumUp({ worker, lens }: Scene, view: ViewName): Promise<Totals> {
  const totals = await worker.call("totals", [lens]);
  if (view !== "hot-code" || !lens.search) return totals;
  const binaries = await worker.call("hotCode", [lens, false, 0]);
  const matchCount = binaries.reduce((sum, { functionCount }) => sum + functionCount, 0);
  return { ...totals, matchCount, matchWeight: 0 };
}

export function useScene(analysis: Analysis, view: ViewName): ViewProps {
  const { thread, search, narrowedTo: range } = useStore(selection);
  const wanted = useStore(settings).measure;
  const { measures, defaultMeasure } = analysis.outline;
  const measure =
    measures.find(({ name }) => name === wanted) ?? measures[defaultMeasure] ?? NO_MEASURE;
  const scene = useMemo(
    () => ({ ...analysis, measure, range, lens: { measure: measure.name, thread, search } }),
    [analysis, measure, range, thread, search],
  );
  const totals = useAnswer(useCallback(() => sumUp(scene, view), [scene, view]));
  return { scene, totals: totals ?? NO_TOTALS };
}

export function threadName({ name, process, tid }: { name: string; process: string; tid: number }) {
  return `${name || process || "Thread"} (${tid})`;
}
