import { useCallback } from "preact/hooks";
import type { FlameShape, RowRange, Span } from "../../../worker/browser/view_types.js";
import { Chart } from "../chart/chart.js";
import type { ChartData, Spot } from "../chart/chart_driver.js";
import { formatCount } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { flameViewport, selection } from "../state/selection.js";
import { settings } from "../state/settings.js";
import type { Scene, ViewProps } from "./scene.js";
import { showTip, type Tip, weightFigure } from "./tooltip.js";

/** `span` is in shares of the whole width. */
export async function fetchFlame(
  { worker, lens }: Scene,
  shape: FlameShape,
  span: Span,
  rows: RowRange,
): Promise<ChartData> {
  const { boxes, width, rowCount } = await worker.call("flame", [lens, shape, span, rows]);
  const isSearching = lens.search !== "";
  return { boxes, rowCount, isSearching, scale: width || 1, functions: worker.functions };
}

function tipOf({ box, data }: Spot, isInverted: boolean, props: ViewProps): Tip | undefined {
  if (!box) return undefined;
  const total = weightFigure("Total", box.end - box.begin, props);
  if (box.count > 1) {
    return {
      title: `${formatCount(box.count)} narrow calls: double-click to zoom`,
      figures: [total],
    };
  }
  // A caller in an inverted graph has only its callee's weight.
  const self = isInverted && box.row > 0 ? [] : [weightFigure("Self", box.self, props)];
  const info = data.functions[box.id];
  return { info, isInlined: box.isInlined, figures: [total, ...self], weighs: true };
}

export function pickAt({ box, data }: Spot): void {
  selection.set({ picked: (box?.count === 1 && data.functions[box.id]) || null });
}

export function FlameView(props: ViewProps) {
  const { scene } = props;
  const { inverted } = useStore(settings);
  const { focus, picked } = useStore(selection);
  const fetch = useCallback(
    async (span: Span, rows: RowRange) => {
      const data = await fetchFlame(scene, { inverted, focus }, span, rows);
      flameViewport.minLength = 1 / data.scale;
      return data;
    },
    [scene, inverted, focus],
  );
  const onHover = (spot: Spot | undefined, event?: MouseEvent) =>
    showTip(spot && tipOf(spot, inverted, props), event);
  return (
    <Chart
      label={inverted ? "Inverted flame graph" : "Flame graph"}
      viewport={flameViewport}
      model={{ fetch, picked, onHover, onClick: pickAt }}
    />
  );
}
