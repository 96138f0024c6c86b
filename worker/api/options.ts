import type { OptionValue } from "../engine.js";
import { TracemillError } from "../error.js";
import type { HostFile } from "../host.js";
import type { Catalog } from "../types.js";

export type OptionValues = Readonly<Record<string, OptionValue>>;

/** Opens the options that are files, and refuses those that the format would ignore. */
export async function resolveOptions<Input>(
  catalog: Catalog,
  format: string,
  options: object,
  open: (input: Input) => Promise<HostFile>,
): Promise<OptionValues> {
  const values: Record<string, OptionValue> = {};
  for (const [given, value] of Object.entries(options)) {
    if (value === undefined || value === false) continue;
    const spec = catalog.options.find(({ name, aliases }) => [name, ...aliases].includes(given));
    if (spec && spec.outputs.length > 0 && !spec.outputs.includes(format)) {
      const remedy = `Leave it out, or choose ${spec.outputs.join(" or ")}.`;
      throw new TracemillError("usage", `--${spec.name} does not apply to ${format}`, remedy);
    }
    values[spec?.name ?? given] = spec?.kind === "file" ? await open(value) : value;
  }
  return values;
}

/** Whether the job writes several named files. */
export function writesParts(options: { split?: unknown; zip?: unknown } | undefined): boolean {
  return Boolean(options?.split && !options.zip);
}

export function requireOneFile(options: { split?: unknown; zip?: unknown } | undefined): void {
  if (!writesParts(options)) return;
  const remedy = "Add the option zip, to get them in one.";
  throw new TracemillError("usage", "the option split gives several files", remedy);
}
