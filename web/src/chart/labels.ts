import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import { printable } from "../lib/format.js";

export const FONT_SIZE = 12;
export const FONT_FAMILY = 'system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
export const FONT = `${FONT_SIZE}px ${FONT_FAMILY}`;
export const ROW_HEIGHT = 20;
export const LABEL_PADDING = 4;
/** A narrower box has no room for a label worth reading. */
export const MIN_LABELLED_WIDTH = 34;

const ELLIPSIS = "…";
/** The end of a name says more than its start, which is mostly package or namespace. */
const HEAD_SHARE = 0.25;
/** More than the widest screen can show. */
const MAX_LETTERS = 2000;

const ruler = document.createElement("canvas").getContext("2d");
const letterWidths = new Map<string, number>();

function widthOf(letter: string): number {
  let width = letterWidths.get(letter);
  if (width === undefined && ruler) {
    ruler.font = FONT;
    width = ruler.measureText(letter).width;
    letterWidths.set(letter, width);
  }
  return width ?? 0;
}

/** A text that can be cut in the middle to any width, with no further measuring. */
export class Label {
  readonly #text: string;
  /** Where each letter starts, and then where the text ends: in the text, and on screen. */
  readonly #starts = [0];
  readonly #lefts = [0];

  constructor(text: string) {
    const half = MAX_LETTERS / 2;
    const isHuge = text.length > MAX_LETTERS;
    this.#text = printable(isHuge ? text.slice(0, half) + ELLIPSIS + text.slice(-half) : text);
    for (const letter of this.#text) {
      this.#starts.push((this.#starts.at(-1) ?? 0) + letter.length);
      this.#lefts.push(this.#width + widthOf(letter));
    }
  }

  fit(room: number): string {
    if (this.#width <= room) return this.#text;
    const free = room - widthOf(ELLIPSIS);
    const head = Math.max(this.#firstFrom(free * HEAD_SHARE) - 1, 0);
    const tail = this.#firstFrom(this.#width - free + (this.#lefts[head] ?? 0));
    return (
      this.#text.slice(0, this.#starts[head]) + ELLIPSIS + this.#text.slice(this.#starts[tail])
    );
  }

  get #width(): number {
    return this.#lefts.at(-1) ?? 0;
  }

  /** The first letter that starts at `left` or after it. */
  #firstFrom(left: number): number {
    let [low, high] = [0, this.#lefts.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lefts[middle] ?? 0) < left) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

const labels = new WeakMap<FunctionInfo, Label>();

export function labelOf(info: FunctionInfo): Label {
  const label = labels.get(info) ?? new Label(info.name);
  labels.set(info, label);
  return label;
}
