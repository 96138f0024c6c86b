// The cells that the tables of functions share.
import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import { cssColor, PALETTES, shadeOf } from "../chart/palette.js";
import { formatShare, formatWeight, parametersAt, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { theme } from "../state/theme.js";

/** The last words of a name, or else its last letters. */
const TAIL = /(?<=[.:/ _]).{6,24}$|(?<=.{24}).{16}$/u;

/** A text that loses its middle when there is no room. It is split where a pause does no harm. */
export function CutText({ text }: { text: string }) {
  const shown = printable(text);
  const name = shown.slice(0, parametersAt(shown));
  const [tail = ""] = TAIL.exec(name.slice(-64)) ?? [];
  return (
    <span class="cut">
      <span>{name.slice(0, name.length - tail.length)}</span>
      <span>{tail}</span>
      {name !== shown && <span class="soft">{shown.slice(name.length)}</span>}
    </span>
  );
}

export function FunctionName({ info }: { info: FunctionInfo }) {
  const { plain } = PALETTES[useStore(theme).name];
  return (
    <span class="function-name">
      <span class="swatch" style={{ background: cssColor(plain[shadeOf(info)]) }} />
      <CutText text={info.name || "[no name]"} />
    </span>
  );
}

export function WeightCell(props: { weight: number; whole: number; unit: string }) {
  const { weight, whole, unit } = props;
  const percent = Math.min(Math.max((100 * weight) / whole || 0, 0), 100);
  return (
    <td class="weight" style={{ "--share": `${percent}%` }}>
      {formatWeight(weight, unit)}{" "}
      <span>{Number.isNaN(whole) ? "" : formatShare(weight, whole)}</span>
    </td>
  );
}
