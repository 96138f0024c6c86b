import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import type { FunctionInfo, HotBinary } from "../../../worker/browser/view_types.js";
import { formatCount, formatShare, formatWeight } from "../lib/format.js";
import { useAnswer } from "../lib/use_answer.js";
import { CutText, WeightCell } from "./cells.js";
import { PickCell } from "./neighbors.js";
import type { ViewProps } from "./scene.js";
import { showTip } from "./tooltip.js";

const FIRST_ROWS = 10;
const FIRST_BINARIES = 10;
const GROWTH = 4;

interface BinaryProps {
  binary: HotBinary;
  whole: number;
  byPasses: boolean;
  functions: readonly FunctionInfo[];
}

function Binary({ binary, whole, byPasses, functions }: BinaryProps) {
  const measure = binary.hasInstructions && !byPasses ? "Instructions" : "Passes";
  const heading = (title: string, shown: number, count: number) => (
    <th scope="col">
      {title}{" "}
      <span class="soft">{`${shown < count ? `${shown} of ` : ""}${formatCount(count)}`}</span>
    </th>
  );
  const measureHeading = (
    <th scope="col" class="weight">
      {measure}
    </th>
  );
  return (
    <div class="hot-binary">
      <h2>
        <CutText text={binary.path} />
        <span class="soft">
          {formatWeight(binary.heat, "")} {measure.toLowerCase()}, {formatShare(binary.heat, whole)}
        </span>
      </h2>
      <table class="functions" aria-label="Hottest functions">
        <thead>
          <tr>
            {measureHeading}
            {heading("Functions", binary.functions.length, binary.functionCount)}
          </tr>
        </thead>
        <tbody>
          {binary.functions.map(({ id, heat }) => (
            <tr key={id}>
              <WeightCell weight={heat} whole={whole} unit="" />
              <PickCell info={functions[id]} />
            </tr>
          ))}
        </tbody>
      </table>
      <table class="functions" aria-label="Hottest ranges">
        <thead>
          <tr>
            {measureHeading}
            {heading("Ranges", binary.ranges.length, binary.rangeCount)}
            <th scope="col" class="count">
              Taken
            </th>
            <th scope="col">Function</th>
          </tr>
        </thead>
        <tbody>
          {binary.ranges.map(({ id, first, last, count, heat }) => (
            <tr key={`${first}-${last}`}>
              <WeightCell weight={heat} whole={whole} unit="" />
              <td class="mono">{`${first}–${last}`}</td>
              <td class="count">{formatWeight(count, "")}</td>
              <PickCell info={functions[id]} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function HotCodeView({ scene, byPasses }: ViewProps & { byPasses: boolean }) {
  const [factor, setFactor] = useState(1);
  const limit = FIRST_ROWS * factor;
  const ask = useCallback(async () => {
    const { worker, lens } = scene;
    const binaries = await worker.call("hotCode", [lens, byPasses, limit]);
    return { binaries, functions: worker.functions };
  }, [scene, byPasses, limit]);
  const { binaries = [], functions = [] } = useAnswer(ask) ?? {};
  useLayoutEffect(() => () => showTip(undefined), []);

  const whole = binaries.reduce((sum, { heat }) => sum + heat, 0);
  const matching = binaries.filter(({ rangeCount }) => rangeCount > 0);
  const shown = matching.slice(0, FIRST_BINARIES * factor);
  const hasMore =
    shown.length < matching.length || shown.some(({ rangeCount }) => rangeCount > limit);
  return (
    <div class="hot-code" onScroll={() => showTip(undefined)}>
      {shown.map((binary) => (
        <Binary key={binary.path} {...{ binary, whole, byPasses, functions }} />
      ))}
      {hasMore && (
        <button type="button" class="more" onClick={() => setFactor(factor * GROWTH)}>
          Show more
        </button>
      )}
    </div>
  );
}
