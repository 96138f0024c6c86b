import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import { parametersAt, printable } from "../lib/format.js";

export const FONT_SIZE = 12;
export const FONT_FAMILY = 'system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
export const FONT = `${FONT_SIZE}px ${FONT_FAMILY}`;
export const ROW_HEIGHT = 20;
export const LABEL_PADDING = 4;
/** A narrower box has no room for a label worth reading. */
export const MIN_LABELLED_WIDTH = 34;

const ELLIPSIS = "…";
/** Such as "java.util.Map$Entry." or "std::vector<int>::", but not the "f." of "f.part.0". */
const QUALIFIERS =
  /^(?:(?:[\w$]+\.){2,}(?=[\w$<][^.]*$)(?<!\.(?:part|isra|constprop|llvm|cold)\.)|[^()]*::(?=[\w~]+(?:<.*>)?(?:\(|$)))/;
/** Of what is kept of a name, or of its qualifiers, the share that is from their start. */
const HEAD_SHARE = 0.6;
const QUALIFIER_HEAD_SHARE = 0.3;
/** With less room, what is left of qualifiers, or of a name's end, says nothing. */
const MIN_QUALIFIER_WIDTH = 60;
const MIN_CUT_WIDTH = 56;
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
  /** The letter at which a function's own name starts, after its package, namespace or class. */
  readonly #ownName: number;
  readonly #withoutParameters: Label | undefined;

  constructor(text: string) {
    const half = MAX_LETTERS / 2;
    const isHuge = text.length > MAX_LETTERS;
    this.#text = printable(isHuge ? text.slice(0, half) + ELLIPSIS + text.slice(-half) : text);
    for (const letter of this.#text) {
      this.#starts.push((this.#starts.at(-1) ?? 0) + letter.length);
      this.#lefts.push(this.#width + widthOf(letter));
    }
    this.#ownName = this.#starts.indexOf(QUALIFIERS.exec(this.#text)?.[0].length ?? 0);
    const name = this.#text.slice(0, parametersAt(this.#text));
    if (name !== this.#text && !name.endsWith(")")) this.#withoutParameters = new Label(name);
  }

  /** Parameters give way first, then the qualifiers, and then the own name's middle. */
  fit(room: number): string {
    if (this.#width <= room) return this.#text;
    if (this.#withoutParameters) return this.#withoutParameters.fit(room);
    const free = room - widthOf(ELLIPSIS);
    const ownLeft = this.#lefts[this.#ownName] ?? 0;
    const spare = free - (this.#width - ownLeft);
    if (spare >= MIN_QUALIFIER_WIDTH) return this.#cut(0, spare * QUALIFIER_HEAD_SHARE, free);
    if (this.#width - ownLeft <= room) return this.#text.slice(this.#starts[this.#ownName]);
    return this.#cut(this.#ownName, free < MIN_CUT_WIDTH ? free : free * HEAD_SHARE, free);
  }

  get #width(): number {
    return this.#lefts.at(-1) ?? 0;
  }

  /** A head from the letter `first`, and as much of the end as `free` then has room for. */
  #cut(first: number, headWidth: number, free: number): string {
    const left = this.#lefts[first] ?? 0;
    const headEnd = Math.max(this.#firstFrom(left + headWidth) - 1, first);
    const rest = headWidth < free ? free - ((this.#lefts[headEnd] ?? 0) - left) : 0;
    const tail = this.#text.slice(this.#starts[this.#firstFrom(this.#width - rest)]);
    return this.#text.slice(this.#starts[first], this.#starts[headEnd]) + ELLIPSIS + tail;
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
