import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../lib/format.js";

const FIRST_ITEMS = 25;
const MORE_ITEMS = 200;

interface LongListProps<Item> {
  label: string;
  items: readonly Item[];
  children(item: Item): ComponentChild;
}

/** A list that may have thousands of items, and shows the first. */
export function LongList<Item>({ label, items, children }: LongListProps<Item>) {
  const [limit, setLimit] = useState(FIRST_ITEMS);
  return (
    <>
      <ul aria-label={label}>{items.slice(0, limit).map(children)}</ul>
      {items.length > limit && (
        <button type="button" onClick={() => setLimit(limit + MORE_ITEMS)}>
          Show more ({formatCount(items.length - limit)} left)
        </button>
      )}
    </>
  );
}
