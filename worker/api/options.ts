import type { OptionValue } from "../engine.js";
import { TracemillError } from "../error.js";
import type { HostFile } from "../host.js";
import type { Catalog } from "../types.js";

export type SplitOptions = { split?: unknown; zip?: unknown } | undefined;

/** Opens the options that are files, and refuses those that the format would ignore. */
export async function resolveOptions<Input>(
  catalog: Catalog,
  format: string,
  options: object,
  open: (input: Input) => Promise<HostFile>,
): Promise<Record<string, OptionValue>> {
  const values: Record<string, OptionValue> = {};
  for (const [given, value] of Object.entries(options)) {
    if (value === undefined || value === null || value === false) continue;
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
export function writesParts(options: SplitOptions): boolean {
  return Boolean(options?.split && !options.zip);
}
