// What an export is made from and called, and the command that does the same.
import type { OptionValues } from "../../../worker/browser/protocol.js";
import type { OutputFormat } from "../../../worker/types.js";
import { baseName } from "../lib/format.js";
import { shellLine } from "../lib/shell.js";
import { type OpenFile, type OpenRecording, recordingsIn, symbolSources } from "./files.js";

export interface ExportPlan {
  format: OutputFormat;
  recordings: readonly OpenRecording[];
  options: OptionValues;
  fileName: string;
}

export function stemOf(recordings: readonly OpenRecording[]): string {
  const [first] = recordings;
  if (!first || recordings.length > 1) return "merged";
  const unpacked = baseName(first.name).replace(/\.(gz|zst|xz)$/, "");
  return unpacked.replace(/(?<=.)\.\w+$/, "");
}

export function planExport(
  format: OutputFormat,
  recordings: readonly OpenRecording[],
  options: OptionValues,
): ExportPlan {
  const stem = stemOf(recordings);
  const extension = options.split ? `.${format.id}.zip` : (format.extensions[0] ?? `.${format.id}`);
  const isTaken = recordings.some(({ name }) => baseName(name) === stem + extension);
  return {
    format,
    recordings,
    // A download is one file.
    options: { ...options, zip: Boolean(options.split) },
    fileName: `${stem}${isTaken ? "-converted" : ""}${extension}`,
  };
}

function pathWord(path: string): string {
  return /^[-@]/.test(path) ? `./${path}` : path;
}

function optionWords([name, value]: [string, OptionValues[string]]): string[] {
  if (typeof value === "boolean") return value ? [`--${name}`] : [];
  const words = value instanceof File ? [pathWord(value.name)] : [value].flat();
  return words.some((word) => word.startsWith("-"))
    ? words.map((word) => `--${name}=${word}`)
    : [`--${name}`, ...words];
}

/** To be run in the folder that the files were dropped from. */
export function commandFor(plan: ExportPlan, files: readonly OpenFile[]): string | undefined {
  const inputs = new Set(plan.recordings.map(({ file }) => file));
  // The command takes all of an archive's recordings, or none.
  if (recordingsIn([...inputs]).length > plan.recordings.length) return undefined;
  const symbols = [...symbolSources(files).keys()];
  return shellLine([
    "tracemill",
    "convert",
    ...[...inputs].map(({ name }) => pathWord(name)),
    ...symbols.flatMap((name) => ["--symbols", pathWord(name)]),
    ...Object.entries(plan.options).flatMap(optionWords),
    ...["--to", plan.format.id, "-o", pathWord(plan.fileName)],
  ]);
}
