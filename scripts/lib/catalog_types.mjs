import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @typedef {import("../../worker/types.js").Catalog} Catalog */

/**
 * The TypeScript declarations of the core's formats and options, as the built module lists them.
 * @param {string} folder Holds the module and its loader.
 */
export async function declareCatalog(folder) {
  const { outputs, options } = await readCatalog(folder);
  const formats = outputs.filter(({ use }) => use === "file" || use === "text").map(({ id }) => id);
  return [
    "// Generated from the tables in core/convert.",
    `export type Format = ${union(formats)};`,
    "export interface Options<Input> {",
    ...options.map(
      (spec) => `  /** ${spec.help} */\n  "${spec.name}"?: ${typeOf(spec)} | undefined;`,
    ),
    "}",
    "",
  ].join("\n");
}

/** @param {string} folder
 * @returns {Promise<Catalog>} */
async function readCatalog(folder) {
  const { default: start } = await import(pathToFileURL(join(folder, "tracemill.js")).href);
  const compiled = new WebAssembly.Module(readFileSync(join(folder, "tracemill.wasm")));
  const module = await start({
    /** @type {(imports: WebAssembly.Imports, ready: (instance: object) => void) => void} */
    instantiateWasm: (imports, ready) => ready(new WebAssembly.Instance(compiled, imports)),
  });
  return module.catalog();
}

/** @param {Catalog["options"][number]} spec */
function typeOf({ kind, choices }) {
  const word = union(choices) || (kind === "words" ? "string | number" : "string");
  const words = `${word} | readonly (${word})[]`;
  return { flag: "boolean", number: "number | bigint", text: word, file: "Input", words }[kind];
}

/** @param {string[]} words */
function union(words) {
  return words.map((word) => JSON.stringify(word)).join(" | ");
}
