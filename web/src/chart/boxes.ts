import { BOX_SIZE, BoxField, BoxFlag } from "../../../worker/browser/view_types.js";

/** A cursor over the worker's array of boxes, so that a frame makes no object for each. */
export class BoxCursor {
  begin = 0;
  end = 0;
  self = 0;
  row = 0;
  id = 0;
  /** How many functions or slices it stands for. */
  count = 0;
  isInlined = false;
  matches = false;

  readonly #numbers: Float64Array;
  #at = -BOX_SIZE;

  constructor(numbers: Float64Array) {
    this.#numbers = numbers;
  }

  /** Moves to the next box, the first time to the first. False after the last. */
  next(): boolean {
    this.#at += BOX_SIZE;
    const numbers = this.#numbers;
    const at = this.#at;
    if (at >= numbers.length) return false;
    this.begin = numbers[at + BoxField.begin] ?? 0;
    this.end = numbers[at + BoxField.end] ?? 0;
    this.self = numbers[at + BoxField.self] ?? 0;
    this.row = numbers[at + BoxField.row] ?? 0;
    this.id = numbers[at + BoxField.id] ?? 0;
    this.count = numbers[at + BoxField.count] ?? 0;
    const flags = numbers[at + BoxField.flags] ?? 0;
    this.isInlined = (flags & BoxFlag.inlined) !== 0;
    this.matches = (flags & BoxFlag.matches) !== 0;
    return true;
  }
}

export type Box = Readonly<Omit<BoxCursor, "next">>;

/** The box of a row that is nearest to a place, if it is within `reach`. */
export function boxAt(boxes: Float64Array, row: number, place: number, reach: number) {
  let found: Box | undefined;
  let nearest = reach;
  for (const box = new BoxCursor(boxes); box.next(); ) {
    const distance = Math.max(box.begin - place, place - box.end, 0);
    if (box.row !== row || distance >= nearest) continue;
    nearest = distance;
    found = { ...box };
  }
  return found;
}
