import type { ComponentChildren } from "preact";
import { useCallback } from "preact/hooks";
import type { FunctionKey } from "../../../worker/browser/view_types.js";
import { lengthOf } from "../chart/viewport.js";
import { formatDuration, formatInstant, formatWeight, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { useAnswer } from "../lib/use_answer.js";
import { Icon } from "../shell/icon.js";
import { selection, selectRange } from "../state/selection.js";
import { settings } from "../state/settings.js";
import { CutText } from "./cells.js";
import type { ViewProps } from "./scene.js";
import { weightFigure } from "./tooltip.js";

function Chip(props: { clearLabel: string; onClear(): void; children: ComponentChildren }) {
  return (
    <span class="chip">
      {props.children}
      <button type="button" class="bare" aria-label={props.clearLabel} onClick={props.onClear}>
        <Icon name="close" />
      </button>
    </span>
  );
}

function Picked(props: ViewProps & { picked: FunctionKey }) {
  const { scene, picked } = props;
  const weights = useAnswer(
    useCallback(() => scene.worker.call("weigh", [scene.lens, picked]), [scene, picked]),
  );
  const figure = (label: string, weight: number) => {
    const [, value, share] = weightFigure(label, weight, props);
    return `${label} ${value} (${share})`;
  };
  const focus = () => {
    selection.set({ focus: picked });
    settings.set({ view: "flame" });
  };
  return (
    <span class="picked">
      <CutText text={picked.name} />
      <span class="soft">
        {weights && `${figure("total", weights.total)}, ${figure("self", weights.self)}`}
      </span>
      <button
        type="button"
        class="link"
        title="Start the flame graph from this function"
        onClick={focus}
      >
        Focus
      </button>
    </span>
  );
}

export function StatusBar(props: ViewProps) {
  const { scene, totals } = props;
  const { range, focus, picked } = useStore(selection);
  const { name, unit } = scene.measure;
  return (
    <div class="status-bar">
      {name && !Number.isNaN(totals.total) && (
        <output aria-label="Total">
          <span class="soft">{printable(name)}</span> {formatWeight(totals.total, unit)}
        </output>
      )}
      {range && (
        <Chip clearLabel="Clear the range" onClear={() => selectRange(null)}>
          {formatDuration(lengthOf(range))} from {formatInstant(range.begin, lengthOf(range) / 100)}
        </Chip>
      )}
      {focus && (
        <Chip clearLabel="Clear the focus" onClear={() => selection.set({ focus: null })}>
          <CutText text={`From ${focus.name}`} />
        </Chip>
      )}
      {picked && name && <Picked {...props} picked={picked} />}
    </div>
  );
}
