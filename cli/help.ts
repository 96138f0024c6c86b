import type { Catalog } from "../worker/types.js";
import { type Flag, spellingsOf } from "./arguments.js";
import type { Command } from "./command.js";
import { table, wrap } from "./layout.js";

const WIDTH = 100;
const HELP_COLUMN = 34;

export function overview(commands: readonly Command[]): string[] {
  return [
    "Tracemill converts perf.data (samples, CoreSight ETM, LBR), hitrace and ART method traces.",
    "",
    "Usage:",
    ...commands.map(({ name, usage }) => `  tracemill ${name} ${usage}`),
    "",
    "Commands:",
    ...table(commands.map(({ name, summary }) => [name, summary])),
    "",
    "`tracemill COMMAND --help` lists a command's options, and `tracemill --version` the version.",
  ];
}

export function helpOf(command: Command, catalog: Catalog): string[] {
  const lines = [`Usage: tracemill ${command.name} ${command.usage}`, "", command.summary];
  if (command.notes) lines.push("", ...command.notes(catalog));
  const flags = command.flags(catalog);
  for (const group of new Set(flags.map((flag) => flag.group))) {
    lines.push("", `${group}:`, ...flags.filter((flag) => flag.group === group).flatMap(describe));
  }
  return lines;
}

function describe(flag: Flag): string[] {
  const value = flag.takes === "nothing" ? "" : ` ${flag.placeholder}`;
  const head = `  ${spellingsOf(flag).join(", ")}${value}${flag.takes === "many" ? "..." : ""}`;
  const body = wrap(flag.help, WIDTH - HELP_COLUMN).map((line) => " ".repeat(HELP_COLUMN) + line);
  if (head.length + 2 > HELP_COLUMN) return [head, ...body];
  return body.map((line, i) => (i === 0 ? head + line.slice(head.length) : line));
}
