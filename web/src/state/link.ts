// Settings as the fragment of the page's address: #v=1&view=timeline&o.max-depth=20
//
// People keep and share links, so every later release must read this version. New keys can be added
// within it, since unknown ones are ignored. To change what a key means, raise the version.
import type { OptionValues } from "../../../worker/browser/protocol.js";

const VERSION = "1";
const OPTION_PREFIX = "o.";

export const VIEWS = ["flame", "timeline", "functions", "hot-code"] as const;
export type ViewName = (typeof VIEWS)[number];

export interface Settings {
  view: ViewName;
  inverted: boolean;
  /** Empty for the recording's default. */
  measure: string;
  options: OptionValues;
}

export function viewNamed(name: unknown): ViewName {
  return VIEWS.find((view) => view === name) ?? "flame";
}

export function readLink(fragment: string): Settings | undefined {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  if (!fields.has("v")) return undefined;
  const options = [...fields.keys()]
    .filter((key) => key.startsWith(OPTION_PREFIX))
    .map((key) => [key.slice(OPTION_PREFIX.length), fields.get(key) ? fields.getAll(key) : true]);
  return {
    view: viewNamed(fields.get("view")),
    inverted: fields.get("inverted") === "1",
    measure: fields.get("measure") ?? "",
    options: Object.fromEntries(options),
  };
}

export function writeLink({ view, inverted, measure, options }: Settings): string {
  const fields = new URLSearchParams({ v: VERSION, view });
  if (inverted) fields.set("inverted", "1");
  if (measure) fields.set("measure", measure);
  for (const [name, value] of Object.entries(options)) {
    if (value === false || value instanceof File) continue;
    for (const word of value === true ? [""] : [value].flat()) {
      fields.append(OPTION_PREFIX + name, word);
    }
  }
  return `#${fields}`;
}
