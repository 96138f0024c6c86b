import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths.mjs";
import { capture } from "./run.mjs";

export const REFERENCE = join(ROOT, "docs", "command.md");

const MARK = "<!-- `npm run docs` writes the rest of this page from the command's help. -->";

/** The page, with the built command's help, which comes from the core's table of options. */
export function commandReference() {
  const help = (/** @type {string[]} */ ...name) =>
    capture(process.execPath, [join(ROOT, "dist", "cli.js"), ...name, "--help"]);
  const [introduction] = readFileSync(REFERENCE, "utf8").split(MARK);
  const names = help().match(/(?<=^ {2}tracemill )\S+/gm) ?? [];
  const sections = names.map((name) => `## ${name}\n\n\`\`\`text\n${help(name)}\n\`\`\`\n`);
  return `${introduction}${MARK}\n\n${sections.join("\n")}`;
}
