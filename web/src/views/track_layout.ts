// Stacks the timeline's tracks into the rows of one chart, each under a heading row.
import type { RowRange, ThreadKey, Track, TrackRows } from "../../../worker/browser/view_types.js";
import { FONT, Label, ROW_HEIGHT } from "../chart/labels.js";
import { type Sheet, snap } from "../chart/surface.js";
import { plural } from "../lib/format.js";
import { sameThread } from "../state/selection.js";
import { threadName } from "./scene.js";

const HEADING_INDENT = 20;

export interface Lane {
  /** Among the outline's tracks. */
  index: number;
  track: Track;
  /** The same for a track in any reading of the recording. */
  key: string;
  /** The row of its heading. */
  top: number;
  /** The rows below that: none while it is folded. */
  rowCount: number;
}

/** The busiest thread first, with its tracks together. */
export function layOut(
  tracks: readonly Track[],
  thread: ThreadKey | null,
  folded: ReadonlySet<string>,
): Lane[] {
  const threadOf = ({ pid, tid }: Track) => `${pid}/${tid}`;
  const entries = new Map<string, number>();
  for (const track of tracks) {
    entries.set(threadOf(track), (entries.get(threadOf(track)) ?? 0) + track.entryCount);
  }
  let top = 0;
  return tracks
    .map((track, index) => ({ track, index, weight: entries.get(threadOf(track)) ?? 0 }))
    .filter(({ track }) => track.rowCount > 0 && (!thread || sameThread(track, thread)))
    .sort((a, b) => b.weight - a.weight || a.track.tid - b.track.tid)
    .map(({ track, index }) => {
      const key = `${threadOf(track)}/${track.lane}`;
      const lane = { index, track, key, top, rowCount: folded.has(key) ? 0 : track.rowCount };
      top = endOf(lane);
      return lane;
    });
}

/** The row after a lane's last. */
export function endOf(lane: Lane | undefined): number {
  return lane ? lane.top + 1 + lane.rowCount : 0;
}

function lanesIn(lanes: readonly Lane[], { first, count }: RowRange): Lane[] {
  return lanes.filter((lane) => endOf(lane) > first && lane.top < first + count);
}

export function partsIn(lanes: readonly Lane[], rows: RowRange): TrackRows[] {
  return lanesIn(lanes, rows).map(({ index, top, rowCount }) => {
    const first = Math.max(rows.first - top - 1, 0);
    const end = Math.min(rows.first + rows.count - top - 1, rowCount);
    return { track: index, top: top + 1, rows: { first, count: Math.max(end - first, 0) } };
  });
}

/** A heading stays at the top while any of its rows is on screen. */
function headingsIn(lanes: readonly Lane[], scrollTop: number, height: number) {
  const rows = { first: Math.floor(scrollTop / ROW_HEIGHT), count: height / ROW_HEIGHT + 1 };
  return lanesIn(lanes, rows).map((lane) => {
    const lowest = (endOf(lane) - 1) * ROW_HEIGHT - scrollTop;
    return { lane, y: Math.min(Math.max(lane.top * ROW_HEIGHT - scrollTop, 0), lowest) };
  });
}

export function headingAt(lanes: readonly Lane[], scrollTop: number, y: number): Lane | undefined {
  const headings = headingsIn(lanes, scrollTop, y);
  return headings.find((heading) => heading.y <= y && y < heading.y + ROW_HEIGHT)?.lane;
}

const headingLabels = new WeakMap<Track, [Label, Label]>();

function labelsOf(track: Track): [Label, Label] {
  const details = [
    track.lane,
    track.pid !== track.tid && `${track.process || "process"} (${track.pid})`,
    plural(track.rowCount, "level"),
  ];
  const made = headingLabels.get(track) ?? [
    new Label(threadName(track)),
    new Label(details.filter(Boolean).join("  ·  ")),
  ];
  headingLabels.set(track, made);
  return made;
}

export function paintHeadings(sheet: Sheet, lanes: readonly Lane[], scrollTop: number): void {
  const { context, palette, width } = sheet;
  for (const heading of headingsIn(lanes, scrollTop, sheet.height)) {
    const y = snap(sheet, heading.y);
    const middle = y + ROW_HEIGHT / 2;
    context.fillStyle = palette.band;
    context.fillRect(0, y, width, snap(sheet, ROW_HEIGHT - 1));

    const [name, details] = labelsOf(heading.lane.track);
    const title = name.fit(width / 2);
    context.fillStyle = palette.text;
    context.font = `600 ${FONT}`;
    context.fillText(title, HEADING_INDENT, middle);
    const x = HEADING_INDENT + context.measureText(title).width + 10;
    context.fillStyle = palette.softText;
    context.font = FONT;
    context.fillText(details.fit(width - x), x, middle);

    const arrow = heading.lane.rowCount > 0 ? "M-4-2h8l-4 5z" : "M-2-4v8l5-4z";
    context.save();
    context.translate(HEADING_INDENT / 2, middle - 1);
    context.fill(new Path2D(arrow));
    context.restore();
  }
}
