// The page's questions about a recording, and their answers. Times are nanoseconds since
// `Outline.firstTimeNs`. A function is its index among all that the worker has introduced.

export interface FunctionInfo {
  name: string;
  binary: string;
  /** What it shares a colour with. */
  module: string;
  file: string;
  line: number;
}

/** Stands for the same function in any conversion of a recording. */
export type FunctionKey = Pick<FunctionInfo, "name" | "binary">;

export interface ThreadKey {
  pid: number;
  tid: number;
}

export interface NamedThread extends ThreadKey {
  name: string;
  process: string;
}

export interface Track extends NamedThread {
  lane: string;
  rowCount: number;
  entryCount: number;
}

export interface Measure {
  name: string;
  unit: string;
}

export interface Outline {
  measures: Measure[];
  defaultMeasure: number;
  threads: (NamedThread & { weights: number[] })[];
  tracks: Track[];
  /** In decimal, since it may not fit a number. */
  firstTimeNs: string;
  durationNs: number;
  timeIsCpu: boolean;
  hasBranches: boolean;
}

export interface Lens {
  measure: string;
  thread: ThreadKey | null;
  search: string;
}

export interface Interval {
  begin: number;
  end: number;
}

export interface Span extends Interval {
  /** What is narrower than this is drawn together with its neighbours. */
  grain: number;
}

export interface RowRange {
  first: number;
  count: number;
}

/** Boxes lie in one array, with these numbers for each. */
export const BoxField = { begin: 0, end: 1, self: 2, row: 3, id: 4, count: 5, flags: 6 } as const;
export const BOX_SIZE = 7;
export const BoxFlag = { inlined: 1, matches: 2 } as const;

export interface FlameShape {
  inverted: boolean;
  focus: FunctionKey | null;
}

export interface FlameBoxes {
  boxes: Float64Array;
  /** In the measure's unit, as are the boxes. */
  width: number;
  rowCount: number;
}

export interface TrackRows {
  track: number;
  /** The chart's row for the track's first. */
  top: number;
  rows: RowRange;
}

export interface TimelineBoxes {
  boxes: Float64Array;
  /** Reading this time again would show more. */
  isCoarse: boolean;
}

export interface SlicePlace extends Interval {
  track: number;
  row: number;
}

export interface Totals {
  total: number;
  matchCount: number;
  matchWeight: number;
}

export interface FunctionRow {
  id: number;
  self: number;
  total: number;
}

/** In the order of the core's FunctionColumn. */
export const COLUMNS = ["self", "total", "name"] as const;

export interface Order {
  column: (typeof COLUMNS)[number];
  reversed: boolean;
}

export interface FunctionRows {
  rowCount: number;
  rows: FunctionRow[];
}

export interface Neighbors {
  callers: FunctionRow[];
  callerCount: number;
  callees: FunctionRow[];
  calleeCount: number;
}

export interface HotBinary {
  path: string;
  heat: number;
  hasInstructions: boolean;
  functionCount: number;
  functions: { id: number; heat: number }[];
  rangeCount: number;
  /** Addresses are hexadecimal. */
  ranges: { id: number; first: string; last: string; count: number; heat: number }[];
}
