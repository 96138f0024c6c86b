import { useCallback, useLayoutEffect, useRef } from "preact/hooks";
import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import { formatShare, formatWeight, printable } from "../lib/format.js";
import { Store, useStore } from "../lib/store.js";
import { useAnswer } from "../lib/use_answer.js";
import type { ViewProps } from "./scene.js";

const POINTER_GAP = 14;
const EDGE_GAP = 8;

export type Figure = readonly [label: string, value: string, share?: string];

export interface Tip {
  info?: FunctionInfo | undefined;
  /** In place of a function's name. */
  title?: string;
  isInlined?: boolean;
  figures: readonly Figure[];
  /** Whether to add the function's self and total over all its calls. */
  weighs?: boolean;
}

const tips = new Store<{ tip: Tip | undefined; x: number; y: number }>({
  tip: undefined,
  x: 0,
  y: 0,
});

export function showTip(tip: Tip | undefined, event?: MouseEvent): void {
  if (tip || tips.state.tip) tips.set({ tip, x: event?.clientX ?? 0, y: event?.clientY ?? 0 });
}

/** For an element that stands for a function. */
export function tipHandlers(info: FunctionInfo) {
  return {
    onPointerMove: (event: MouseEvent) => showTip({ info, figures: [], weighs: true }, event),
    onPointerLeave: () => showTip(undefined),
  };
}

export function weightFigure(label: string, weight: number, { scene, totals }: ViewProps): Figure {
  return [label, formatWeight(weight, scene.measure.unit), formatShare(weight, totals.total)];
}

export function sourceOf({ file, line }: FunctionInfo): string {
  return printable(file && line > 0 ? `${file}:${line}` : file);
}

export function Tooltip(props: ViewProps) {
  const { tip, x, y } = useStore(tips);
  const { scene } = props;
  const element = useRef<HTMLDivElement>(null);
  const weighed = tip?.weighs && scene.measure.name ? tip.info : undefined;
  const weigh = useCallback(
    async () =>
      weighed && { weighed, ...(await scene.worker.call("weigh", [scene.lens, weighed])) },
    [scene, weighed],
  );
  const weights = useAnswer(weigh);

  useLayoutEffect(() => {
    if (!element.current) return;
    const { offsetWidth, offsetHeight, style } = element.current;
    const fitsBelow = y + POINTER_GAP + offsetHeight < innerHeight - EDGE_GAP;
    const left = Math.min(x + POINTER_GAP, innerWidth - offsetWidth - EDGE_GAP);
    const top = fitsBelow ? y + POINTER_GAP : y - POINTER_GAP - offsetHeight;
    style.translate = `${Math.round(Math.max(left, 0))}px ${Math.round(Math.max(top, 0))}px`;
  });
  if (!tip) return null;

  const { info } = tip;
  const overall = (label: string, column: "self" | "total"): Figure =>
    weights && weights.weighed === weighed
      ? weightFigure(label, weights[column], props)
      : [label, "…"];
  const scope = tip.figures.length > 0 ? ", all calls" : "";
  const figures = weighed
    ? [...tip.figures, overall(`Total${scope}`, "total"), overall(`Self${scope}`, "self")]
    : tip.figures;
  return (
    <div class="tooltip" role="tooltip" ref={element}>
      <p class="tooltip-name">
        {printable(tip.title ?? info?.name ?? "")}{" "}
        {tip.isInlined && <span class="tag">inlined</span>}
      </p>
      {info?.binary && <p class="soft">{printable(info.binary)}</p>}
      {info?.file && <p class="soft">{sourceOf(info)}</p>}
      <dl>
        {figures.map(([label, value, share]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
            <dd class="soft">{share}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
