import { theme } from "../state/theme.js";
import { FONT } from "./labels.js";
import { PALETTES, type Palette } from "./palette.js";

/** A canvas that is ready to be drawn on, in CSS pixels. */
export interface Sheet {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  /** Device pixels in a CSS pixel. */
  ratio: number;
  palette: Palette;
}

/** Keeps a canvas at the screen's own resolution, and draws it at most once a frame. */
export class Surface {
  readonly #canvas: HTMLCanvasElement;
  readonly #draw: (sheet: Sheet) => void;
  readonly #observer = new ResizeObserver(([entry]) => entry && this.#resize(entry));
  readonly #unsubscribe = theme.subscribe(() => this.invalidate());
  #frame = 0;
  width = 0;
  height = 0;

  constructor(canvas: HTMLCanvasElement, draw: (sheet: Sheet) => void) {
    this.#canvas = canvas;
    this.#draw = draw;
    // This box also changes when the window moves to another screen. Safari lacks it.
    const isExact = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
    this.#observer.observe(canvas, { box: isExact ? "device-pixel-content-box" : "content-box" });
  }

  invalidate(): void {
    this.#frame ||= requestAnimationFrame(() => this.#paint());
  }

  close(): void {
    cancelAnimationFrame(this.#frame);
    this.#observer.disconnect();
    this.#unsubscribe();
  }

  #resize({ contentRect, devicePixelContentBoxSize }: ResizeObserverEntry): void {
    this.width = contentRect.width;
    this.height = contentRect.height;
    const [exact] = devicePixelContentBoxSize ?? [];
    // Where the ratio is emulated, the browser's count is of other pixels.
    const pixels = (length: number, counted = 0) =>
      Math.abs(counted - length * devicePixelRatio) <= 1
        ? counted
        : Math.round(length * devicePixelRatio);
    this.#canvas.width = pixels(this.width, exact?.inlineSize);
    this.#canvas.height = pixels(this.height, exact?.blockSize);
    this.#paint();
  }

  #paint(): void {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const context = this.#canvas.getContext("2d", { alpha: false });
    if (!context || this.#canvas.width === 0 || this.width === 0) return;
    const ratio = devicePixelRatio;
    const palette = PALETTES[theme.state.name];
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.fillStyle = palette.background;
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    context.font = FONT;
    context.textBaseline = "middle";
    this.#draw({ context, width: this.width, height: this.height, ratio, palette });
  }
}

/** The nearest edge between device pixels. */
export function snap({ ratio }: Sheet, length: number): number {
  return Math.round(length * ratio) / ratio;
}
