// The team's config.json, beside the page. docs/hosting.md describes it.
import { fetchOptional } from "../lib/fetch_optional.js";
import { Store } from "../lib/store.js";
import { type Settings, viewNamed } from "./link.js";
import { notify } from "./notices.js";

export interface Config {
  defaults: Settings;
  perfetto: URL;
  firefoxProfiler: URL;
  symbolStore: URL | undefined;
}

function fieldsOf(value: unknown, name: string, known?: string[]): Record<string, unknown> {
  if (value === undefined) return {};
  if (typeof value !== "object" || !value || Array.isArray(value)) {
    throw new Error(`${name} must be an object`);
  }
  const stranger = known && Object.keys(value).find((key) => !known.includes(key));
  if (stranger) {
    notify({
      message: `config.json: "${stranger}" is no setting, and is ignored`,
      remedy: `The settings there are: ${known.join(", ")}.`,
    });
  }
  return { ...value };
}

function folderAt(address: unknown, name: string): URL {
  const url = typeof address === "string" && new URL(address, location.href);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${name} must be a web address`);
  if (!/\/$|\.html$/.test(url.pathname)) url.pathname += "/";
  return url;
}

function parse(json: unknown): Config {
  const top = fieldsOf(json, "the file", ["defaults", "viewers", "symbolStore"]);
  const defaults = fieldsOf(top.defaults, "defaults", ["view", "inverted", "measure", "options"]);
  const viewers = fieldsOf(top.viewers, "viewers", ["perfetto", "firefoxProfiler"]);
  const options = Object.entries(fieldsOf(defaults.options, "options"))
    .filter(([, value]) => value !== false)
    .map(([name, value]) => [name, value === true || [value].flat().map(String)]);
  const symbolStore = top.symbolStore ? folderAt(top.symbolStore, "symbolStore") : undefined;
  if (symbolStore && symbolStore.origin !== location.origin) {
    throw new Error("symbolStore must be on the page's own origin");
  }
  return {
    defaults: {
      view: viewNamed(defaults.view),
      inverted: defaults.inverted === true,
      measure: String(defaults.measure ?? ""),
      options: Object.fromEntries(options),
    },
    perfetto: folderAt(viewers.perfetto ?? "https://ui.perfetto.dev/", "perfetto"),
    firefoxProfiler: folderAt(
      viewers.firefoxProfiler ?? "https://profiler.firefox.com/",
      "firefoxProfiler",
    ),
    symbolStore,
  };
}

/** `isBroken`: the team's viewers are not known, and a trace must not go to the public ones. */
export const config = new Store({ ...parse({}), isBroken: false });

async function load(): Promise<void> {
  try {
    const response = await fetchOptional("config.json", { cache: "no-cache" });
    if (response) config.set(parse(await response.json()));
  } catch (error) {
    config.set({ isBroken: true });
    notify({
      message: `config.json is not used: ${error instanceof Error ? error.message : error}`,
      remedy: "Tell whoever hosts this page. Until it is mended, other viewers are not offered.",
    });
  }
}

export const configLoaded = load();
