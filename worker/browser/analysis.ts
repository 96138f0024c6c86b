import type { JobRequest } from "../engine.js";
import type { HostStorage } from "../host.js";
import type { Report } from "../types.js";
import { pause } from "./pause.js";
import { View, type ViewSource } from "./view.js";
import type * as types from "./view_types.js";
import { COLUMNS } from "./view_types.js";

type Control = Pick<JobRequest, "onProgress" | "signal">;
type Options = NonNullable<JobRequest["options"]>;

/** The views of one set of recordings. */
export class Analysis {
  readonly outline: types.Outline;
  readonly #source: ViewSource;
  readonly #request: Pick<JobRequest, "recordings" | "options">;
  readonly #whole: View;
  /** What all but the timeline show, while there is a selection. */
  #part: View | undefined;
  /**
   * A stretch of the timeline, with the slices that the whole had no room for. It has a view of its
   * own only if the recordings had to be read again for it.
   */
  #detail: { view: View | undefined; window: types.Interval } | undefined;

  private constructor(source: ViewSource, request: JobRequest, whole: View) {
    this.#source = source;
    this.#request = { recordings: request.recordings, options: request.options };
    this.#whole = whole;
    this.outline = whole.ask((view) => view.outline());
  }

  /** `slices` is where a timeline that outgrows memory keeps its detail. */
  static async open(
    source: ViewSource,
    request: Omit<JobRequest, "format">,
    slices: HostStorage | undefined,
  ): Promise<Analysis> {
    const viewRequest = { ...request, format: "view" };
    const whole = await View.run(
      source,
      viewRequest,
      (view) => slices && view.keepSlicesIn(slices),
    );
    return new Analysis(source, viewRequest, whole);
  }

  get report(): Report {
    return this.#whole.report;
  }

  /** Reads the recordings again with further filters, which keeps all numbers exact. */
  async narrow(filters: Options, control: Control): Promise<void> {
    const options = { ...this.#request.options, ...filters };
    const request = { ...this.#request, ...control, options, format: "view-stacks" };
    const part =
      Object.keys(filters).length > 0 ? await View.run(this.#source, request) : undefined;
    this.#part?.close();
    this.#part = part;
  }

  async readDetail(window: types.Interval, control: Control): Promise<void> {
    const origin = BigInt(this.outline.firstTimeNs);
    const begin = origin + BigInt(Math.floor(window.begin));
    const end = origin + BigInt(Math.ceil(window.end));
    const request = { ...this.#request, ...control, format: "view-timeline" };
    const view = (await this.#readKeptSlices(begin, end, control))
      ? undefined
      : await View.run(this.#source, request, (view) => view.setWindow(begin, end));
    this.#detail?.view?.close();
    this.#detail = { view, window };
  }

  totals(lens: types.Lens): types.Totals {
    return this.#shown.ask((view) => view.sumUp(), lens);
  }

  /** `shares` is in shares of the whole width. */
  flame(
    lens: types.Lens,
    shape: types.FlameShape,
    shares: types.Span,
    rows: types.RowRange,
  ): types.FlameBoxes {
    const shown = this.#shown;
    const focus = shape.focus ? shown.labelOf(shape.focus) : 0;
    if (shape.focus && focus === 0) return { boxes: new Float64Array(), width: 0, rowCount: 0 };
    const size = shown.ask(
      (view) => view.findFlameBoxes(shape.inverted, focus, shares, rows),
      lens,
    );
    return { ...size, boxes: shown.takeBoxes() };
  }

  timeline(lens: types.Lens, span: types.Span, parts: types.TrackRows[]): types.TimelineBoxes {
    const detail = this.#detail;
    const hasDetail =
      detail !== undefined && detail.window.begin <= span.begin && span.end <= detail.window.end;
    const shown = (hasDetail && detail.view) || this.#whole;
    const coarse = shown.ask(
      (view) =>
        parts.filter((part) =>
          view.findTrackBoxes(hasDetail, part.track, part.top, span, part.rows),
        ),
      lens,
    );
    return { boxes: shown.takeBoxes(), isCoarse: coarse.length > 0 };
  }

  activity(tracks: number[], count: number): number[] {
    return this.#whole.ask((view) => view.activity(tracks, count));
  }

  findSlice(
    lens: types.Lens,
    tracks: number[],
    from: types.SlicePlace,
    backward: boolean,
  ): types.SlicePlace | null {
    return this.#whole.ask((view) => view.findSlice(tracks, from, backward), lens);
  }

  functions(lens: types.Lens, order: types.Order, range: types.RowRange): types.FunctionRows {
    const column = COLUMNS.indexOf(order.column);
    const list = this.#shown.ask((view) => view.listFunctions(column, order.reversed, range), lens);
    return { ...list, rows: this.#shown.introduce(list.rows) };
  }

  weigh(lens: types.Lens, key: types.FunctionKey): Omit<types.FunctionRow, "id"> {
    const label = this.#shown.labelOf(key);
    return this.#shown.ask((view) => view.sumFunction(label), lens);
  }

  neighbors(lens: types.Lens, key: types.FunctionKey, limit: number): types.Neighbors {
    const shown = this.#shown;
    const label = shown.labelOf(key);
    const found = shown.ask((view) => view.listNeighbors(label, limit), lens);
    return {
      ...found,
      callers: shown.introduce(found.callers),
      callees: shown.introduce(found.callees),
    };
  }

  hotCode(lens: types.Lens, byPasses: boolean, limit: number): types.HotBinary[] {
    const shown = this.#shown;
    return shown
      .ask((view) => view.listHotCode(byPasses, limit), lens)
      .map((binary) => ({
        ...binary,
        functions: shown.introduce(binary.functions),
        ranges: shown.introduce(binary.ranges),
      }));
  }

  /** False if the slices were not kept, as for want of room on the disk. */
  async #readKeptSlices(begin: bigint, end: bigint, control: Control): Promise<boolean> {
    if (!this.#whole.ask((view) => view.beginDetail(begin, end))) return false;
    for (;;) {
      const { done, isLost, ...progress } = this.#whole.ask((view) => view.stepDetail());
      if (done || isLost) return done;
      control.onProgress?.(progress);
      await pause();
      control.signal?.throwIfAborted();
    }
  }

  get #shown(): View {
    return this.#part ?? this.#whole;
  }
}
