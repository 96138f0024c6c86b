import type { FunctionInfo, FunctionKey, Interval } from "../../../worker/browser/view_types.js";
import { type Box, BoxCursor } from "./boxes.js";
import { FONT, LABEL_PADDING, labelOf, MIN_LABELLED_WIDTH, ROW_HEIGHT } from "./labels.js";
import { type Palette, shadeOf } from "./palette.js";
import { type Sheet, snap } from "./surface.js";
import { lengthOf } from "./viewport.js";

/** In CSS pixels. */
const MIN_PARTED_WIDTH = 3;
const MIN_MARKED_WIDTH = 6;
const INLINE_MARK_SIZE = 6;

export interface Picture {
  boxes: Float64Array;
  functions: readonly FunctionInfo[];
  isSearching: boolean;
}

export interface Framing {
  shown: Interval;
  scrollTop: number;
  picked: FunctionKey | null;
  hovered: Box | undefined;
}

interface Placed {
  info: FunctionInfo;
  x: number;
  y: number;
  width: number;
  isFaded: boolean;
  isInlined: boolean;
  isHovered: boolean;
}

export function fillOf(box: Box, shade: number, isSearching: boolean, palette: Palette): number {
  if (isSearching) return box.matches ? palette.match : (palette.faded[shade] ?? 0);
  return (box.count > 1 ? palette.muted : palette.plain)[shade] ?? 0;
}

/**
 * Draws boxes at a cost that follows pixels: each row is filled as one line of an image, which is
 * then stretched, so that only boxes wide enough to be read cost a call to the canvas.
 */
export class Painter {
  readonly #lines = document.createElement("canvas");
  #image = new ImageData(1, 1);

  paint(sheet: Sheet, picture: Picture, framing: Framing): void {
    const { context, ratio } = sheet;
    const firstRow = Math.floor(framing.scrollTop / ROW_HEIGHT);
    const rowCount = Math.ceil(sheet.height / ROW_HEIGHT) + 1;
    const { width } = context.canvas;
    if (this.#image.width !== width || this.#image.height !== rowCount) {
      this.#image = new ImageData(width, rowCount);
      Object.assign(this.#lines, { width, height: rowCount });
    }
    const wide = this.#fillLines(sheet, picture, framing, firstRow);
    this.#lines.getContext("2d")?.putImageData(this.#image, 0, 0);
    context.imageSmoothingEnabled = false;
    for (let line = 0; line < rowCount; line++) {
      const y = snap(sheet, (firstRow + line) * ROW_HEIGHT - framing.scrollTop);
      const height = snap(sheet, ROW_HEIGHT - 1);
      context.drawImage(this.#lines, 0, line, width, 1, 0, y, width / ratio, height);
    }
    paintLabels(sheet, wide);
    paintOutlines(sheet, wide, framing.picked);
  }

  /** Returns the boxes that are wide enough for more than a fill. */
  #fillLines(sheet: Sheet, picture: Picture, framing: Framing, firstRow: number): Placed[] {
    const { width, height } = this.#image;
    const { ratio, palette } = sheet;
    const { shown, hovered } = framing;
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    const scale = width / lengthOf(shown);
    const gap = Math.round(ratio);
    const wide: Placed[] = [];
    for (const box = new BoxCursor(picture.boxes); box.next(); ) {
      const line = box.row - firstRow;
      const info = picture.functions[box.id];
      if (line < 0 || line >= height || box.end < shown.begin || box.begin > shown.end) continue;
      if (!info) continue;
      const left = Math.min(Math.max(Math.round((box.begin - shown.begin) * scale), 0), width - 1);
      let right = Math.round((box.end - shown.begin) * scale);
      if (right - left >= MIN_PARTED_WIDTH * ratio && box.count === 1) right -= gap;
      right = Math.min(Math.max(right, left + 1), width);
      const rgb = fillOf(box, shadeOf(info), picture.isSearching, palette);
      const abgr = 0xff000000 | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
      pixels.fill(abgr, line * width + left, line * width + right);
      if (right - left < MIN_MARKED_WIDTH * ratio || box.count > 1) continue;
      wide.push({
        info,
        x: left / ratio,
        y: snap(sheet, box.row * ROW_HEIGHT - framing.scrollTop),
        width: (right - left) / ratio,
        isFaded: picture.isSearching && !box.matches,
        isInlined: box.isInlined,
        isHovered: box.row === hovered?.row && box.begin === hovered.begin,
      });
    }
    return wide;
  }
}

function paintLabels({ context, palette }: Sheet, boxes: readonly Placed[]): void {
  for (const isInlined of [true, false]) {
    context.font = isInlined ? `italic ${FONT}` : FONT;
    for (const isFaded of [true, false]) {
      context.fillStyle = isFaded ? palette.softText : palette.text;
      for (const box of boxes) {
        if (box.isInlined !== isInlined || box.isFaded !== isFaded) continue;
        if (box.width < MIN_LABELLED_WIDTH) continue;
        const text = labelOf(box.info).fit(box.width - 2 * LABEL_PADDING);
        context.fillText(text, box.x + LABEL_PADDING, box.y + ROW_HEIGHT / 2);
      }
    }
  }
  // An inlined call has its corner cut off.
  context.fillStyle = palette.background;
  for (const { x, y } of boxes.filter((box) => box.isInlined)) {
    context.beginPath();
    context.moveTo(x, y);
    context.lineTo(x + INLINE_MARK_SIZE, y);
    context.lineTo(x, y + INLINE_MARK_SIZE);
    context.fill();
  }
}

function paintOutlines(sheet: Sheet, boxes: readonly Placed[], picked: FunctionKey | null): void {
  const { context, palette } = sheet;
  for (const { info, x, y, width, isHovered } of boxes) {
    const isPicked = info.name === picked?.name && info.binary === picked.binary;
    if (!isPicked && !isHovered) continue;
    const thickness = snap(sheet, isPicked ? 2 : 1);
    const height = snap(sheet, ROW_HEIGHT - 1);
    context.lineWidth = thickness;
    context.strokeStyle = isPicked ? palette.accent : palette.text;
    context.strokeRect(x + thickness / 2, y + thickness / 2, width - thickness, height - thickness);
  }
}
