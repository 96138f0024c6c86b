// The flags of every command that reads recordings, and the job that they describe.
import { existsSync, readFileSync } from "node:fs";
import { TracemillError } from "../worker/error.js";
import type { NodeJob } from "../worker/node/run.js";
import { attempt } from "../worker/node/system_error.js";
import type { Catalog, OptionSpec } from "../worker/types.js";
import { type Arguments, type Flag, usageError } from "./arguments.js";

export const REPLACED_TOOLS = "For command lines written for the tools that Tracemill replaces";

export const SYMBOLS_FLAG: Flag = {
  name: "symbols",
  takes: "each",
  placeholder: "PATH",
  group: "Files",
  help: "A symbol file of any kind, or a folder or archive of them. It can be repeated.",
};

const INPUT_FLAG: Flag = {
  name: "i",
  aliases: ["record_file"],
  takes: "many",
  placeholder: "INPUT",
  group: REPLACED_TOOLS,
  help: "Inputs. a,b names two, and @FILE those that FILE lists, one a line.",
};

const SYMBOL_ALIASES: Flag[] = [
  {
    name: "binary_cache",
    aliases: ["symdir", "symfs", "kallsyms", "vmlinux"],
    takes: "each",
    placeholder: "PATH",
    group: REPLACED_TOOLS,
    help: "The same as --symbols.",
  },
  {
    name: "proguard-mapping-file",
    takes: "many",
    placeholder: "FILE",
    group: REPLACED_TOOLS,
    help: "The same as --symbols.",
  },
];

/** The core's options that bear on any of `formats`, between the flags for files. */
export function jobFlags(catalog: Catalog, formats: readonly string[]): Flag[] {
  const options = catalog.options.filter(
    ({ outputs }) => outputs.length === 0 || outputs.some((id) => formats.includes(id)),
  );
  return [SYMBOLS_FLAG, ...options.map(flagOf), INPUT_FLAG, ...SYMBOL_ALIASES];
}

function flagOf({ name, aliases, kind, placeholder, group, help, choices }: OptionSpec): Flag {
  const takes = kind === "flag" ? "nothing" : kind === "words" ? "many" : "one";
  const list = choices.length > 0 ? ` ${placeholder} is one of: ${choices.join(", ")}.` : "";
  return { name, aliases, takes, placeholder, group, help: help + list };
}

export interface CommandJob extends NodeJob {
  options: Record<string, true | string | string[]>;
}

export function jobOf(args: Arguments, catalog: Catalog, format: string): CommandJob {
  const given = (name: string) => args.values.get(name) ?? [];
  const named = given(INPUT_FLAG.name).flatMap((word) =>
    existsSync(word) ? word : word.split(","),
  );
  const isList = (word: string) => word.startsWith("@") && !existsSync(word);
  const inputs = args.positionals.concat(
    named.flatMap((word) => (isList(word) ? readList(word.slice(1)) : word)),
  );
  const symbols = [SYMBOLS_FLAG, ...SYMBOL_ALIASES].flatMap(({ name }) => given(name));
  if (inputs.length === 0) {
    const remedy =
      "Name a recording, or - for standard input. Put it first: some options take all the words " +
      "up to the next option.";
    throw usageError("there is no input", remedy);
  }
  const optionFiles = catalog.options.flatMap(({ name, kind }) =>
    kind === "file" ? given(name) : [],
  );
  if ([...inputs, ...symbols, ...optionFiles].filter((path) => path === "-").length > 1) {
    throw usageError("standard input can be read only once", "Give - once.");
  }

  const options: CommandJob["options"] = {};
  for (const { name, kind } of catalog.options) {
    if (!args.values.has(name)) continue;
    options[name] = kind === "words" ? given(name) : (given(name)[0] ?? true);
  }
  const alsoRead = named.filter(isList).map((word) => word.slice(1));
  return { inputs, symbols, format, options, alsoRead };
}

/** simpleperf separates the names by any white space. Here a whole line may also be one name. */
function readList(path: string): string[] {
  const text = new TextDecoder().decode(attempt(`read ${path}`, () => readFileSync(path)));
  if (text.includes("\0")) {
    const remedy = "Save it as UTF-8, with one name a line. Windows PowerShell's > writes UTF-16.";
    throw new TracemillError("input", `${path}: this list of inputs is not UTF-8 text`, remedy);
  }
  return text
    .split("\n")
    .map((line) => line.trim())
    .flatMap((line) => (existsSync(line) ? line : (line.match(/\S+/g) ?? [])));
}
