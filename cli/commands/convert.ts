import { type Destination, openDestination } from "../../worker/node/outputs.js";
import type { Catalog, OutputFormat } from "../../worker/types.js";
import { type Arguments, type Flag, usageError } from "../arguments.js";
import type { Command } from "../command.js";
import { jobFlags, jobOf, REPLACED_TOOLS } from "../job_flags.js";
import { table } from "../layout.js";
import { runToEnd } from "../run_job.js";
import { nearest } from "../suggest.js";
import { isTerminal, tellDiagnostics } from "../terminal.js";
import { dump } from "./listings.js";

const OWN_FLAGS: Flag[] = [
  {
    name: "o",
    aliases: ["output_file", "out_file"],
    takes: "one",
    placeholder: "OUTPUT",
    group: "Files",
    help: "The file to write, - for standard output, or a folder with --split.",
  },
  {
    name: "to",
    aliases: ["output"],
    takes: "one",
    placeholder: "FORMAT",
    group: "Files",
    help: "The format to write. Without it, the output's extension decides.",
  },
];

const REPLACED_TOOLS_FLAGS: Flag[] = [
  {
    name: "t",
    aliases: ["b", "text_file", "binary_file"],
    takes: "each",
    placeholder: "INPUT",
    group: REPLACED_TOOLS,
    help: "An input. The format is then systrace, unless --to or the extension says otherwise.",
  },
  {
    name: "j",
    aliases: ["jobs", "ndk_path"],
    takes: "each",
    placeholder: "VALUE",
    group: REPLACED_TOOLS,
    help: "Accepted, and not needed.",
  },
  {
    name: "show",
    aliases: ["dump"],
    takes: "one",
    placeholder: "FILE",
    group: REPLACED_TOOLS,
    help: "The same as `tracemill dump FILE`.",
  },
];

export const convert: Command = {
  name: "convert",
  usage: "INPUT... -o OUTPUT [--to FORMAT] [--symbols PATH]... [options]",
  summary: "Converts recordings. Their format is found from their content, and several merge.",

  flags(catalog) {
    const formats = fileFormats(catalog).map(({ id }) => id);
    return [...OWN_FLAGS, ...jobFlags(catalog, formats), ...REPLACED_TOOLS_FLAGS];
  },

  notes: (catalog) => [
    "Formats, with the extensions that choose them:",
    ...table(fileFormats(catalog).map(({ id, extensions }) => [id, extensions.join(" ")])),
  ],

  async run(args, engine) {
    const shown = args.values.get("show");
    if (shown) return dump.run({ positionals: shown, values: new Map() }, engine);
    const positionals = args.positionals.concat(args.values.get("t") ?? []);
    const [path] = args.values.get("o") ?? [];
    if (path === undefined) {
      const remedy = "Add -o OUTPUT, such as -o profile.pb.gz, or -o - for standard output.";
      throw usageError("there is no output", remedy);
    }
    const format = chooseFormat(args, path, fileFormats(engine.catalog));
    const job = jobOf({ ...args, positionals }, engine.catalog, format);
    const destination = openDestination(path, job.options);
    const output = path === "-" && isTerminal("stdout") ? textOnly(destination) : destination;
    tellDiagnostics((await runToEnd(engine, job, output)).diagnostics);
  },
};

function fileFormats(catalog: Catalog): OutputFormat[] {
  return catalog.outputs.filter(({ use }) => use === "file");
}

function chooseFormat({ values }: Arguments, path: string, formats: OutputFormat[]): string {
  const ids = formats.map(({ id }) => id);
  const choices = `one of: ${ids.join(", ")}.`;
  const [named] = values.get("to") ?? [];
  if (named !== undefined) {
    if (ids.includes(named)) return named;
    const meant = nearest(named, ids);
    const remedy = `${meant ? `Did you mean ${meant}? ` : ""}Choose ${choices}`;
    throw usageError(`there is no output format "${named}"`, remedy);
  }
  const name = path.toLowerCase();
  const implied = formats.find(({ extensions }) => extensions.some((end) => name.endsWith(end)));
  if (implied) return implied.id;
  if (values.has("t")) return "systrace";
  throw usageError(`"${path}" does not say which format to write`, `Add --to and ${choices}`);
}

/** Binary data would act on a terminal, and can be told from text by its first bytes. */
function textOnly(destination: Destination): Destination {
  let isChecked = false;
  const isControl = (byte: number) => byte < 0x20 && !"\t\n".includes(String.fromCharCode(byte));
  return {
    ...destination,
    write(chunk) {
      if (!isChecked && chunk.subarray(0, 64).some(isControl)) {
        throw usageError("this format is not text, so a terminal cannot show it", "Name a file.");
      }
      isChecked = true;
      destination.write(chunk);
    },
  };
}
