import { useCallback, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Interval, RowRange, SlicePlace, Span } from "../../../worker/browser/view_types.js";
import { Chart, Strip } from "../chart/chart.js";
import type { ChartModel, Spot } from "../chart/chart_driver.js";
import { followDrag, shareAt } from "../chart/gestures.js";
import { ROW_HEIGHT } from "../chart/labels.js";
import { holds, lengthOf, widen } from "../chart/viewport.js";
import { formatDuration, formatInstant } from "../lib/format.js";
import { Store, useStore } from "../lib/store.js";
import { useAnswer } from "../lib/use_answer.js";
import { IconButton } from "../shell/icon.js";
import { detail, wantDetail } from "../state/detail.js";
import { selection, selectRange, timeViewport } from "../state/selection.js";
import { workspace } from "../state/workspace.js";
import { pickAt } from "./flame_view.js";
import type { Scene, ViewProps } from "./scene.js";
import { paintMinimap, paintRange, paintRuler } from "./time_axis.js";
import { showTip, type Tip } from "./tooltip.js";
import { endOf, headingAt, type Lane, layOut, paintHeadings, partsIn } from "./track_layout.js";

const MINIMAP_PARTS = 600;
const MIN_SHOWN_NS = 10;
const ROWS_ABOVE_MATCH = 6;

/** Each change asks the timeline, if it is shown, to go to another slice that matches. */
export const searchSteps = new Store({ backward: false });

const folds = new Store<{ folded: ReadonlySet<string> }>({ folded: new Set() });

timeViewport.minLength = MIN_SHOWN_NS;
workspace.subscribe(({ chosen }) => {
  if (chosen !== workspace.state.chosen) folds.set({ folded: new Set() });
});

function toggleFold({ key, top }: Lane): void {
  const folded = new Set(folds.state.folded);
  if (!folded.delete(key)) folded.add(key);
  timeViewport.scrollTop = Math.min(timeViewport.scrollTop, top * ROW_HEIGHT);
  folds.set({ folded });
}

function between(a: number, b: number): Interval {
  return { begin: Math.min(a, b), end: Math.max(a, b) };
}

function tipOf({ box, data }: Spot): Tip | undefined {
  if (!box) return undefined;
  const figures = [
    ["Duration", formatDuration(box.end - box.begin)],
    ["Start", formatInstant(box.begin, (box.end - box.begin) / 10)],
  ] as const;
  if (box.count > 1) return { title: "Several short slices: double-click to zoom", figures };
  return { info: data.functions[box.id], isInlined: box.isInlined, figures, weighs: true };
}

/** Within the frame, a drag moves it. Elsewhere it draws a new one. */
function pressMinimap(press: PointerEvent, canvas: HTMLElement): void {
  const timeAt = (event: PointerEvent) => shareAt(canvas, event) * timeViewport.extent;
  const start = timeAt(press);
  const { begin, end } = timeViewport.state;
  const moves = !timeViewport.isWhole && begin <= start && start <= end;
  const moveBy = (distance: number) => ({ begin: begin + distance, end: end + distance });
  followDrag(canvas, press, {
    onMove: (event) =>
      timeViewport.show(moves ? moveBy(timeAt(event) - start) : between(start, timeAt(event))),
    onClick: () => timeViewport.glideTo(moveBy(start - (begin + end) / 2)),
  });
}

/** The range that is being dragged out, and what starts such a drag. */
function useRangeDrag(): [Interval | null, (press: PointerEvent, canvas: HTMLElement) => void] {
  const [draft, setDraft] = useState<Interval | null>(null);
  const start = (press: PointerEvent, canvas: HTMLElement) => {
    const anchor = timeViewport.at(shareAt(canvas, press));
    let range: Interval | null = null;
    const finish = () => {
      setDraft(null);
      void selectRange(range && lengthOf(range) > 0 ? range : null);
    };
    const onMove = (event: PointerEvent) => {
      range = between(anchor, timeViewport.at(shareAt(canvas, event)));
      setDraft(range);
    };
    followDrag(canvas, press, { onMove, onDrop: finish, onClick: finish });
  };
  return [draft, start];
}

function useSearchSteps({ worker, lens }: Scene, lanes: readonly Lane[]): void {
  useLayoutEffect(() => {
    const tracks = lanes.filter(({ rowCount }) => rowCount > 0).map(({ index }) => index);
    let last: SlicePlace | null = null;
    const step = async () => {
      const { backward } = searchSteps.state;
      const at = (begin: number) => ({ begin, end: begin, track: 0, row: 0 });
      const find = (from: SlicePlace) => worker.call("findSlice", [lens, tracks, from, backward]);
      const shown = timeViewport.goal;
      const from = last && holds(shown, last) ? last : at(backward ? shown.end : shown.begin - 1);
      const found = (await find(from)) ?? (await find(at(backward ? timeViewport.extent + 1 : -1)));
      const lane = lanes.find(({ index }) => index === found?.track);
      if (!found || !lane) return;
      last = found;
      const row = lane.top + Math.max(found.row - ROWS_ABOVE_MATCH, 0);
      timeViewport.scrollTop = row * ROW_HEIGHT;
      timeViewport.glideTo(widen(found, 1));
    };
    // A worker fails only by ending, which the workspace reports.
    return searchSteps.subscribe(() => step().catch(() => {}));
  }, [worker, lens, lanes]);
}

export function TimelineTools({ scene }: ViewProps) {
  const isAnyFolded = useStore(folds).folded.size > 0;
  const foldAll = () => {
    const lanes = isAnyFolded ? [] : layOut(scene.outline.tracks, null, new Set());
    timeViewport.scrollTop = 0;
    folds.set({ folded: new Set(lanes.map(({ key }) => key)) });
  };
  return (
    <>
      <IconButton
        icon={isAnyFolded ? "unfold" : "fold"}
        label={isAnyFolded ? "Unfold all threads" : "Fold all threads"}
        onClick={foldAll}
      />
      <button
        type="button"
        title="Limit the other views and the exports to the time that is on screen"
        onClick={() => selectRange(timeViewport.isWhole ? null : timeViewport.goal)}
      >
        Select visible
      </button>
    </>
  );
}

export function TimelineView({ scene }: ViewProps) {
  const { worker, outline, lens } = scene;
  const { picked, range: selected } = useStore(selection);
  const { folded } = useStore(folds);
  const { revision } = useStore(detail);
  const [draft, dragRange] = useRangeDrag();
  const range = draft ?? selected;
  const lanes = useMemo(
    () => layOut(outline.tracks, lens.thread, folded),
    [outline, lens.thread, folded],
  );
  useSearchSteps(scene, lanes);

  const measureActivity = useCallback(
    () => worker.call("activity", [lanes.map(({ index }) => index), MINIMAP_PARTS]),
    [worker, lanes],
  );
  const activity = useAnswer(measureActivity) ?? [];

  // A new revision has new answers.
  const fetch = useCallback(
    async (span: Span, rows: RowRange) => {
      const { boxes, isCoarse } = await worker.call("timeline", [lens, span, partsIn(lanes, rows)]);
      wantDetail(isCoarse);
      const { functions } = worker;
      return {
        boxes,
        functions,
        rowCount: endOf(lanes.at(-1)),
        scale: 1,
        isSearching: !!lens.search,
      };
    },
    [worker, lens, lanes, revision],
  );

  const headingOf = (spot: Spot) => headingAt(lanes, timeViewport.scrollTop, spot.y);
  const model: ChartModel = {
    fetch,
    picked,
    overlay(sheet, scrollTop) {
      paintHeadings(sheet, lanes, scrollTop);
      paintRange(sheet, timeViewport.state, range);
    },
    onHover: (spot, event) => showTip(spot && !headingOf(spot) ? tipOf(spot) : undefined, event),
    onClick(spot) {
      const lane = headingOf(spot);
      if (lane) toggleFold(lane);
      else pickAt(spot);
    },
    onPress(press, canvas) {
      if (press.shiftKey) dragRange(press, canvas);
      return press.shiftKey;
    },
  };
  const whole = { begin: 0, end: timeViewport.extent };
  return (
    <>
      <Strip
        class="minimap"
        label="Overview: drag to zoom"
        viewport={timeViewport}
        draw={(sheet) => {
          paintMinimap(sheet, activity, whole, timeViewport.state);
          paintRange(sheet, whole, range);
        }}
        onPress={pressMinimap}
      />
      <Strip
        class="ruler"
        label={`${outline.timeIsCpu ? "Each thread's own CPU time" : "Time"}: drag to select a range`}
        viewport={timeViewport}
        draw={(sheet) => {
          paintRuler(sheet, timeViewport.state);
          paintRange(sheet, timeViewport.state, range);
        }}
        onPress={dragRange}
      />
      <Chart label="Timeline" viewport={timeViewport} model={model} />
    </>
  );
}
