// The module's View, as wasm/view_bindings.cc declares it. Here `id` is a label of that view.
import type { CoreJob } from "../core.js";
import type { HostStorage } from "../host.js";
import type { Progress } from "../types.js";
import type * as view from "./view_types.js";

export interface CoreView {
  setWindow(beginNs: bigint, endNs: bigint): void;
  /** Before the job's first step. The storage must not throw. */
  keepSlicesIn(storage: HostStorage): void;
  /** False if no slices were kept. */
  beginDetail(beginNs: bigint, endNs: bigint): boolean;
  stepDetail(): Progress & { done: boolean; isLost: boolean };
  outline(): view.Outline;
  setLens(measure: string, thread: view.ThreadKey | null, search: string): void;
  describeLabel(label: number): view.FunctionInfo;
  /** 0 if there is none. */
  findLabel(name: string, binary: string): number;
  sumUp(): view.Totals;
  findFlameBoxes(
    inverted: boolean,
    focus: number,
    shares: view.Span,
    rows: view.RowRange,
  ): Omit<view.FlameBoxes, "boxes">;
  findTrackBoxes(
    inDetail: boolean,
    track: number,
    top: number,
    span: view.Span,
    rows: view.RowRange,
  ): boolean;
  takeBoxes(): Float64Array;
  activity(tracks: number[], count: number): number[];
  findSlice(tracks: number[], from: view.SlicePlace, backward: boolean): view.SlicePlace | null;
  listFunctions(column: number, reversed: boolean, rows: view.RowRange): view.FunctionRows;
  sumFunction(label: number): view.FunctionRow;
  listNeighbors(label: number, limit: number): view.Neighbors;
  listHotCode(byPasses: boolean, limit: number): view.HotBinary[];
  delete(): void;
}

export interface ViewModule {
  View: new (job: CoreJob) => CoreView;
}
