import type { FunctionKey, Interval, RowRange, Span } from "../../../worker/browser/view_types.js";
import { type Box, boxAt } from "./boxes.js";
import { followDrag, followKey, followWheel, shareAt } from "./gestures.js";
import { ROW_HEIGHT } from "./labels.js";
import { Painter, type Picture } from "./painter.js";
import { type Sheet, Surface } from "./surface.js";
import { clamp, holds, lengthOf, type Viewport, widen } from "./viewport.js";

/** What is asked for beyond the screen, so that a move has something to show at once. */
const SIDE_MARGIN = 0.3;
const ROW_MARGIN = 12;
/** In CSS pixels: what is narrower is drawn together with its neighbours. */
const GRAIN = 1.5;
const HIT_REACH = 2;

export interface ChartData extends Picture {
  rowCount: number;
  /** Of the boxes' units in one of the viewport's. */
  scale: number;
}

export interface Spot {
  row: number;
  /** From the top of the canvas, in CSS pixels. */
  y: number;
  box: Box | undefined;
  data: ChartData;
}

export interface ChartModel {
  picked: FunctionKey | null;
  /** A new function means new content. */
  fetch(span: Span, rows: RowRange): Promise<ChartData>;
  overlay?(sheet: Sheet, scrollTop: number): void;
  onHover(spot: Spot | undefined, event?: MouseEvent): void;
  onClick(spot: Spot): void;
  /** Returns whether it takes the press for a drag of its own. */
  onPress?(event: PointerEvent, canvas: HTMLElement): boolean;
}

interface Question {
  fetch: ChartModel["fetch"];
  span: Span;
  rows: RowRange;
}

export interface ChartElements {
  scroller: HTMLElement;
  /** As tall as all rows. */
  content: HTMLElement;
  canvas: HTMLCanvasElement;
}

/** Draws what it has at once, wherever the viewport is, and asks the worker for what it lacks. */
export class ChartDriver {
  readonly #elements: ChartElements;
  readonly #viewport: Viewport;
  readonly #surface: Surface;
  readonly #painter = new Painter();
  readonly #listeners = new AbortController();
  #model: ChartModel;
  #answer: { question: Question; data: ChartData } | undefined;
  #isAsking = false;
  #hovered: Box | undefined;
  #pointerShare: number | undefined;

  constructor(elements: ChartElements, viewport: Viewport, model: ChartModel) {
    this.#elements = elements;
    this.#viewport = viewport;
    this.#model = model;
    this.#surface = new Surface(elements.canvas, (sheet) => this.#draw(sheet));
    this.#listen();
  }

  setModel(model: ChartModel): void {
    this.#model = model;
    this.#refresh();
  }

  close(): void {
    this.#listeners.abort();
    this.#surface.close();
    this.#model.onHover(undefined);
  }

  #listen(): void {
    const { canvas, scroller } = this.#elements;
    const viewport = this.#viewport;
    const { signal } = this.#listeners;
    const onMove = () => {
      this.#hover(undefined);
      this.#refresh();
    };
    const onScroll = () => {
      viewport.scrollTop = scroller.scrollTop;
      onMove();
    };
    const onLeave = () => {
      this.#pointerShare = undefined;
      this.#hover(undefined);
    };
    const onKey = (event: KeyboardEvent) => followKey(viewport, event, this.#pointerShare ?? 0.5);
    const onWheel = (event: WheelEvent) => followWheel(canvas, viewport, event);
    signal.addEventListener("abort", viewport.subscribe(onMove));
    addEventListener("keydown", onKey, { signal });
    scroller.addEventListener("scroll", onScroll, { signal });
    canvas.addEventListener("wheel", onWheel, { signal, passive: false });
    canvas.addEventListener("pointerleave", onLeave, { signal });
    canvas.addEventListener("pointermove", (event) => this.#hover(event), { signal });
    canvas.addEventListener("pointerdown", (event) => this.#press(event), { signal });
    canvas.addEventListener("dblclick", (event) => this.#zoomTo(event), { signal });
  }

  #refresh(): void {
    this.#surface.invalidate();
    void this.#ask();
  }

  get #visibleRows(): RowRange {
    const first = Math.floor(this.#viewport.scrollTop / ROW_HEIGHT);
    return { first, count: Math.ceil(this.#surface.height / ROW_HEIGHT) + 1 };
  }

  get #grain(): number {
    return (GRAIN * lengthOf(this.#viewport.state)) / this.#surface.width;
  }

  get #isAnswered(): boolean {
    if (this.#answer?.question.fetch !== this.#model.fetch) return false;
    const { span, rows } = this.#answer.question;
    const { first, count } = this.#visibleRows;
    return (
      holds(span, widen(this.#viewport.state, SIDE_MARGIN / 2)) &&
      Math.abs(span.grain / this.#grain - 1) < 0.01 &&
      rows.first <= Math.max(first - ROW_MARGIN / 2, 0) &&
      first + count + ROW_MARGIN / 2 <= rows.first + rows.count
    );
  }

  /** One question at a time, so that a slow worker is never behind by more than one. */
  async #ask(): Promise<void> {
    if (this.#isAsking || this.#surface.width === 0 || this.#isAnswered) return;
    const { first, count } = this.#visibleRows;
    const question = {
      fetch: this.#model.fetch,
      span: { ...widen(this.#viewport.state, SIDE_MARGIN), grain: this.#grain },
      rows: { first: Math.max(first - ROW_MARGIN, 0), count: count + 2 * ROW_MARGIN },
    };
    this.#isAsking = true;
    this.#elements.scroller.ariaBusy = "true";
    // A worker fails only by ending, which the workspace reports.
    const data = await question.fetch(question.span, question.rows).catch(() => undefined);
    this.#isAsking = false;
    if (this.#listeners.signal.aborted) return;
    if (data) {
      this.#answer = { question, data };
      this.#elements.content.style.height = `${data.rowCount * ROW_HEIGHT}px`;
      this.#followScrollTop();
    }
    if (data || question.fetch !== this.#model.fetch) this.#refresh();
  }

  #followScrollTop(): void {
    const { scroller } = this.#elements;
    if (scroller.scrollTop !== this.#viewport.scrollTop)
      scroller.scrollTop = this.#viewport.scrollTop;
    this.#viewport.scrollTop = scroller.scrollTop;
  }

  #shownIn({ scale }: ChartData): Interval {
    const { begin, end } = this.#viewport.state;
    return { begin: begin * scale, end: end * scale };
  }

  #draw(sheet: Sheet): void {
    void this.#ask();
    const data = this.#answer?.data;
    if (!data) return;
    const { scrollTop } = this.#viewport;
    const { picked, overlay } = this.#model;
    const shown = this.#shownIn(data);
    this.#painter.paint(sheet, data, { shown, scrollTop, picked, hovered: this.#hovered });
    overlay?.(sheet, scrollTop);
    if (!this.#isAsking) this.#elements.scroller.ariaBusy = "false";
  }

  #spotAt(event: MouseEvent): Spot | undefined {
    const data = this.#answer?.data;
    if (!data) return undefined;
    const { canvas } = this.#elements;
    const y = event.clientY - canvas.getBoundingClientRect().top;
    const row = Math.floor((y + this.#viewport.scrollTop) / ROW_HEIGHT);
    const place = this.#viewport.at(shareAt(canvas, event)) * data.scale;
    const reach = (HIT_REACH * lengthOf(this.#shownIn(data))) / this.#surface.width;
    return { row, y, box: boxAt(data.boxes, row, place, reach), data };
  }

  #hover(event: PointerEvent | undefined): void {
    if (event) this.#pointerShare = shareAt(this.#elements.canvas, event);
    const spot = event?.buttons === 0 ? this.#spotAt(event) : undefined;
    const box = spot?.box;
    if (box?.begin !== this.#hovered?.begin || box?.row !== this.#hovered?.row) {
      this.#surface.invalidate();
    }
    this.#hovered = box;
    this.#model.onHover(spot, event);
  }

  #press(press: PointerEvent): void {
    const { canvas, scroller } = this.#elements;
    if (this.#model.onPress?.(press, canvas)) return;
    followDrag(canvas, press, {
      onMove: (event, last) => {
        const viewport = this.#viewport;
        const lowest = scroller.scrollHeight - scroller.clientHeight;
        viewport.scrollTop = clamp(viewport.scrollTop + last.clientY - event.clientY, 0, lowest);
        this.#followScrollTop();
        viewport.show(viewport.panned((last.clientX - event.clientX) / this.#surface.width));
      },
      onClick: () => {
        const spot = this.#spotAt(press);
        if (spot) this.#model.onClick(spot);
      },
    });
  }

  #zoomTo(event: MouseEvent): void {
    const { box, data } = this.#spotAt(event) ?? {};
    if (box && data) {
      this.#viewport.glideTo({ begin: box.begin / data.scale, end: box.end / data.scale });
    }
  }
}
