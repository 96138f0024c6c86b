// The cells that the tables of functions share.
import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import { cssColor, PALETTES, shadeOf } from "../chart/palette.js";
import { formatShare, formatWeight, printable } from "../lib/format.js";
import { useStore } from "../lib/store.js";
import { theme } from "../state/theme.js";

const TAIL_LETTERS = 24;

/** A text that loses its middle when there is no room. */
export function CutText({ text }: { text: string }) {
  const letters = [...printable(text)];
  const tail = letters.splice(Math.max(letters.length - TAIL_LETTERS, letters.length / 2));
  return (
    <span class="cut">
      <span>{letters.join("")}</span>
      <span>{tail.join("")}</span>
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
