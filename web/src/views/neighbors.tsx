import { useCallback } from "preact/hooks";
import type { FunctionInfo, FunctionKey, FunctionRow } from "../../../worker/browser/view_types.js";
import { formatCount } from "../lib/format.js";
import { useAnswer } from "../lib/use_answer.js";
import { selection } from "../state/selection.js";
import { FunctionName, WeightCell } from "./cells.js";
import type { ViewProps } from "./scene.js";
import { showTip, tipHandlers } from "./tooltip.js";

const MAX_ROWS = 200;

/** A cell whose function is picked by a click. */
export function PickCell({ info }: { info: FunctionInfo | undefined }) {
  const pick = () => {
    showTip(undefined);
    selection.set({ picked: info?.name ? info : null });
  };
  return (
    <td>
      {info && (
        <button type="button" class="bare" onClick={pick} {...(info.name && tipHandlers(info))}>
          <FunctionName info={info} />
        </button>
      )}
    </td>
  );
}

/** The callers and callees of a function, with the weight that goes through each call. */
export function Neighbors({ scene, totals, of }: ViewProps & { of: FunctionKey }) {
  const ask = useCallback(async () => {
    const { worker, lens } = scene;
    return {
      ...(await worker.call("neighbors", [lens, of, MAX_ROWS])),
      functions: worker.functions,
    };
  }, [scene, of]);
  const found = useAnswer(ask);

  const list = (title: string, rows: FunctionRow[] = [], count = 0) => (
    <div class="table-scroller">
      <table class="functions" aria-label={title}>
        <thead>
          <tr>
            <th scope="col" class="weight">
              Total
            </th>
            <th scope="col">
              {title}{" "}
              <span class="soft">
                {count > rows.length && `${rows.length} of `}
                {formatCount(count)}
              </span>
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ id, total }) => (
            <tr key={id}>
              <WeightCell weight={total} whole={totals.total} unit={scene.measure.unit} />
              <PickCell info={found?.functions[id]} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
  return (
    <div class="neighbors">
      {list("Callers", found?.callers, found?.callerCount)}
      {list("Callees", found?.callees, found?.calleeCount)}
    </div>
  );
}
