// The view and the options, kept in step with the page's address.
import type { OptionValues } from "../../../worker/browser/protocol.js";
import { catalog } from "../engine/workers.js";
import { Store } from "../lib/store.js";
import { config, configLoaded } from "./config.js";
import { readLink, type Settings, writeLink } from "./link.js";
import { notify } from "./notices.js";

export const settings = new Store<Settings>(config.state.defaults);

export function setOption(name: string, value: OptionValues[string] | undefined): void {
  const { [name]: _old, ...others } = settings.state.options;
  const isSet = Array.isArray(value) ? value.length > 0 : value;
  settings.set({ options: isSet && value ? { ...others, [name]: value } : others });
}

/** Those that bear on a format; with none, those that bear on all, and so on the views. */
export function optionsFor(format = ""): OptionValues {
  const { options } = settings.state;
  const entries = catalog.state.options
    .filter(({ outputs }) => outputs.length === 0 || outputs.includes(format))
    .flatMap(({ name }) => (options[name] ? [[name, options[name]]] : []));
  return Object.fromEntries(entries);
}

/** Gives the options of a link or of config.json their own names, and drops the unknown. */
function checkOptions(): void {
  const specs = catalog.state.options;
  if (specs.length === 0) return;
  const entries = Object.entries(settings.state.options).flatMap(([given, value]) => {
    const spec = specs.find(({ name, aliases }) => [name, ...aliases].includes(given));
    const fits = (spec?.kind === "flag") === (value === true) && spec?.kind !== "file";
    if (spec && (fits || value instanceof File)) return [[spec.name, value]];
    notify({
      message: `the option "${given}" is unknown or has the wrong kind of value, and is ignored`,
      remedy: "It came from the link, or from config.json.",
    });
    return [];
  });
  settings.set({ options: Object.fromEntries(entries) });
}

function readAddress(): void {
  settings.set(readLink(location.hash) ?? config.state.defaults);
  checkOptions();
}

function writeAddress(): void {
  const link = writeLink(settings.state);
  const isDefault = link === writeLink(config.state.defaults) && !location.hash;
  if (!isDefault && link !== location.hash) history.replaceState(null, "", link);
}

export const settingsLoaded = configLoaded.then(() => {
  readAddress();
  catalog.subscribe(checkOptions);
  settings.subscribe(writeAddress);
  addEventListener("hashchange", readAddress);
});
