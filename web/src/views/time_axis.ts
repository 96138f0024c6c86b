// What the timeline draws along its axis: the ruler, the minimap and the selected range.
import type { Interval } from "../../../worker/browser/view_types.js";
import { FONT_FAMILY } from "../chart/labels.js";
import { type Sheet, snap } from "../chart/surface.js";
import { clamp, lengthOf } from "../chart/viewport.js";
import { formatInstant } from "../lib/format.js";

const MIN_TICK_DISTANCE = 96;
/** Beyond this many steps from 0, ticks count from the first, so that their labels stay short. */
const MAX_ABSOLUTE_STEPS = 1e4;
const MIN_FRAME_WIDTH = 3;

function xOf(sheet: Sheet, shown: Interval, time: number): number {
  return snap(
    sheet,
    clamp(((time - shown.begin) / lengthOf(shown)) * sheet.width, -9, sheet.width + 9),
  );
}

export function paintRuler(sheet: Sheet, shown: Interval): void {
  const { context, palette, width, height } = sheet;
  const least = Math.max((MIN_TICK_DISTANCE * lengthOf(shown)) / width, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10) * decade;
  const first = Math.ceil(shown.begin / step);
  const isRelative = first > MAX_ABSOLUTE_STEPS;
  context.font = `11px ${FONT_FAMILY}`;
  for (let tick = 0; (first + tick) * step < shown.end && tick < width; tick++) {
    const time = (first + tick) * step;
    const x = xOf(sheet, shown, time);
    context.fillStyle = palette.line;
    context.fillRect(x, 0, snap(sheet, 1), height);
    context.fillStyle = palette.softText;
    const text =
      isRelative && tick > 0 ? `+${formatInstant(tick * step, step)}` : formatInstant(time, step);
    context.fillText(text, x + 5, height / 2 + 1);
  }
}

export function paintRange(sheet: Sheet, shown: Interval, range: Interval | null): void {
  if (!range) return;
  const { context, palette, height } = sheet;
  const left = xOf(sheet, shown, range.begin);
  const right = xOf(sheet, shown, range.end);
  context.fillStyle = `${palette.accent}26`;
  context.fillRect(left, 0, right - left, height);
  context.fillStyle = palette.accent;
  for (const x of [left, right]) context.fillRect(x, 0, snap(sheet, 1), height);
}

/** `activity` says for equal parts of the whole how many slices are open. */
export function paintMinimap(
  sheet: Sheet,
  activity: readonly number[],
  whole: Interval,
  shown: Interval,
): void {
  const { context, palette, width, height } = sheet;
  const peak = Math.max(...activity) || 1;
  context.beginPath();
  context.moveTo(0, height);
  activity.forEach((open, part) => {
    const y = height - (open / peak) * (height - 4);
    context.lineTo((part / activity.length) * width, y);
    context.lineTo(((part + 1) / activity.length) * width, y);
  });
  context.lineTo(width, height);
  context.fillStyle = `${palette.softText}70`;
  context.fill();
  if (lengthOf(shown) >= lengthOf(whole)) return;

  const left = Math.min(xOf(sheet, whole, shown.begin), width - MIN_FRAME_WIDTH);
  const right = Math.max(xOf(sheet, whole, shown.end), left + MIN_FRAME_WIDTH);
  context.fillStyle = `${palette.background}a0`;
  context.fillRect(0, 0, left, height);
  context.fillRect(right, 0, width - right, height);
  context.strokeStyle = palette.text;
  context.lineWidth = 1;
  context.strokeRect(left + 0.5, 0.5, right - left - 1, height - 1);
}
