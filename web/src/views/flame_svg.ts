// The flame graph as it is zoomed, as a picture with no script in it.
import { type Box, BoxCursor } from "../chart/boxes.js";
import type { ChartData } from "../chart/chart_driver.js";
import * as labels from "../chart/labels.js";
import { fillOf } from "../chart/painter.js";
import { cssColor, PALETTES, shadeOf } from "../chart/palette.js";
import { lengthOf } from "../chart/viewport.js";
import { formatShare, formatWeight, printable } from "../lib/format.js";
import { save } from "../lib/save.js";
import { stemOf } from "../state/export_plan.js";
import { flameViewport, selection } from "../state/selection.js";
import { settings } from "../state/settings.js";
import { theme } from "../state/theme.js";
import { chosenRecordings } from "../state/workspace.js";
import { fetchFlame } from "./flame_view.js";
import type { ViewProps } from "./scene.js";

const WIDTH = 1600;
const MAX_ROWS = 4096;
const BASELINE = 14;

function element(
  name: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    made.setAttribute(key, String(typeof value === "number" ? +value.toFixed(2) : value));
  }
  made.append(...children);
  return made;
}

function drawBox(box: Box, data: ChartData, { scene, totals }: ViewProps): Element | undefined {
  const info = data.functions[box.id];
  if (!info) return undefined;
  const palette = PALETTES[theme.state.name];
  const shown = flameViewport.state;
  const xOf = (place: number) => ((place / data.scale - shown.begin) / lengthOf(shown)) * WIDTH;
  const x = Math.max(xOf(box.begin), 0);
  const y = box.row * labels.ROW_HEIGHT;
  const width = Math.min(xOf(box.end), WIDTH) - x;
  const weight = box.end - box.begin;
  const name = box.count > 1 ? `${box.count} narrow calls` : printable(info.name);
  const figures = `${formatWeight(weight, scene.measure.unit)}, ${formatShare(weight, totals.total)}`;
  const fill = cssColor(fillOf(box, shadeOf(info), data.isSearching, palette));
  const group = element(
    "g",
    box.isInlined ? { "font-style": "italic" } : {},
    element("title", {}, `${name}${box.isInlined ? " [inlined]" : ""} (${figures})`),
    element("rect", {
      x,
      y,
      width: width > 3 ? width - 1 : width,
      height: labels.ROW_HEIGHT - 1,
      fill,
    }),
  );
  if (box.count === 1 && width >= labels.MIN_LABELLED_WIDTH) {
    const text = labels.labelOf(info).fit(width - 2 * labels.LABEL_PADDING);
    group.append(element("text", { x: x + labels.LABEL_PADDING, y: y + BASELINE }, text));
  }
  return group;
}

export async function saveFlameSvg(props: ViewProps): Promise<void> {
  const shape = { inverted: settings.state.inverted, focus: selection.state.focus };
  const span = { ...flameViewport.state, grain: lengthOf(flameViewport.state) / WIDTH };
  const data = await fetchFlame(props.scene, shape, span, { first: 0, count: MAX_ROWS });
  const { background, text } = PALETTES[theme.state.name];
  const boxes = element("g", {
    "font-family": labels.FONT_FAMILY,
    "font-size": labels.FONT_SIZE,
    fill: text,
  });
  let height = labels.ROW_HEIGHT;
  for (const box = new BoxCursor(data.boxes); box.next(); ) {
    boxes.append(drawBox(box, data, props) ?? "", "\n");
    height = Math.max(height, (box.row + 1) * labels.ROW_HEIGHT);
  }
  const svg = element(
    "svg",
    { width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}` },
    element("rect", { width: WIDTH, height, fill: background }),
    boxes,
  );
  save(new Blob([new XMLSerializer().serializeToString(svg)]), `${stemOf(chosenRecordings())}.svg`);
}
