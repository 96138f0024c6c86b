import { useCallback, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { FunctionRow, Order, RowRange } from "../../../worker/browser/view_types.js";
import { clamp } from "../chart/viewport.js";
import { baseName, printable } from "../lib/format.js";
import { Store, useStore } from "../lib/store.js";
import { useAnswer } from "../lib/use_answer.js";
import { Icon } from "../shell/icon.js";
import { sameFunction, selection } from "../state/selection.js";
import { FunctionName, WeightCell } from "./cells.js";
import { Neighbors } from "./neighbors.js";
import type { ViewProps } from "./scene.js";
import { showTip, tipHandlers } from "./tooltip.js";

/** As in styles/tables.css. */
const ROW_HEIGHT = 26;
/** Rows are asked for in such pages: the one on screen, one before it and the rest after. */
const PAGE_ROWS = 25;
const PAGES = 5;

const ordering = new Store<Order>({ column: "self", reversed: false });

function SortHeading({ column, label }: { column: Order["column"]; label: string }) {
  const order = useStore(ordering);
  const isSorted = order.column === column;
  const ascends = (column === "name") !== order.reversed;
  const sort = () => ordering.set({ column, reversed: isSorted && !order.reversed });
  return (
    <th
      scope="col"
      class={column === "name" ? "name" : "weight"}
      aria-sort={isSorted ? (ascends ? "ascending" : "descending") : "none"}
    >
      <button type="button" class="bare" onClick={sort}>
        {label} {isSorted && <Icon name={ascends ? "up" : "down"} />}
      </button>
    </th>
  );
}

function rowsAround(scrollTop: number): RowRange {
  const page = Math.max(Math.floor(scrollTop / ROW_HEIGHT / PAGE_ROWS) - 1, 0);
  return { first: page * PAGE_ROWS, count: PAGES * PAGE_ROWS };
}

function Spacer({ rows }: { rows: number }) {
  return <div style={{ height: `${rows * ROW_HEIGHT}px` }} />;
}

export function FunctionsView(props: ViewProps) {
  const { scene, totals } = props;
  const { worker } = scene;
  const order = useStore(ordering);
  const { picked } = useStore(selection);
  const scroller = useRef<HTMLDivElement>(null);
  const [wanted, setWanted] = useState(0);
  const ask = useCallback(async () => {
    const list = await scene.worker.call("functions", [scene.lens, order, rowsAround(wanted)]);
    const { functions } = scene.worker;
    return { ...list, functions, first: rowsAround(wanted).first };
  }, [scene, order, wanted]);
  const { rows = [], rowCount = 0, first = 0, functions = [] } = useAnswer(ask) ?? {};
  const current = rows.findIndex(({ id }) => sameFunction(functions[id], picked));

  // Another list starts at its top.
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [order, scene.lens]);
  useLayoutEffect(() => () => showTip(undefined), []);

  const onKeyDown = async (event: KeyboardEvent) => {
    const element = scroller.current;
    if (!element || event.target !== event.currentTarget) return;
    const page = Math.floor(element.clientHeight / ROW_HEIGHT) - 2;
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const step = { ...steps, Home: -rowCount, End: rowCount }[event.key];
    if (!step) return;
    event.preventDefault();
    const from = current < 0 ? Math.ceil(element.scrollTop / ROW_HEIGHT) - 1 : first + current;
    const to = clamp(from + step, 0, rowCount - 1);
    const far = () => worker.call("functions", [scene.lens, order, { first: to, count: 1 }]);
    const row = rows[to - first] ?? (await far().catch(() => undefined))?.rows[0];
    selection.set({ picked: (row && functions[row.id]) ?? null });
    const lowest = to * ROW_HEIGHT;
    element.scrollTop = clamp(element.scrollTop, lowest - (page - 1) * ROW_HEIGHT, lowest);
  };

  const line = ({ id, self, total }: FunctionRow, index: number) => {
    const info = functions[id];
    const weights = { whole: totals.total, unit: scene.measure.unit };
    return (
      info && (
        <tr
          key={id}
          id={`function-${id}`}
          aria-rowindex={first + index + 2}
          aria-selected={index === current}
          onClick={() => selection.set({ picked: info })}
        >
          <WeightCell weight={self} {...weights} />
          <WeightCell weight={total} {...weights} />
          <td {...tipHandlers(info)}>
            <FunctionName info={info} />
          </td>
          <td class="binary soft">{printable(baseName(info.binary || info.module))}</td>
        </tr>
      )
    );
  };

  return (
    <>
      <div
        class="table-scroller"
        ref={scroller}
        onScroll={({ currentTarget }) => {
          showTip(undefined);
          setWanted(currentTarget.scrollTop - (currentTarget.scrollTop % (PAGE_ROWS * ROW_HEIGHT)));
        }}
      >
        <Spacer rows={first} />
        <table
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: it has a cursor.
          role="grid"
          class="functions"
          aria-label="Functions"
          aria-rowcount={rowCount + 1}
          aria-activedescendant={current < 0 ? undefined : `function-${rows[current]?.id}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr aria-rowindex={1}>
              <SortHeading column="self" label="Self" />
              <SortHeading column="total" label="Total" />
              <SortHeading column="name" label="Function" />
              <th scope="col" class="binary">
                Module
              </th>
            </tr>
          </thead>
          <tbody>{rows.map(line)}</tbody>
        </table>
        <Spacer rows={rowCount - first - rows.length} />
      </div>
      {picked && <Neighbors {...props} of={picked} />}
    </>
  );
}
