#!/usr/bin/env node
import { version } from "../package.json";
import { type ErrorKind, TracemillError } from "../worker/error.js";
import { createEngine } from "../worker/node/run.js";
import { codeOf } from "../worker/node/system_error.js";
import { parseArguments, usageError } from "./arguments.js";
import type { Command } from "./command.js";
import { convert } from "./commands/convert.js";
import { info } from "./commands/info.js";
import { dump, top } from "./commands/listings.js";
import { serve } from "./commands/serve.js";
import { symbolStore } from "./commands/symbol_store.js";
import { helpOf, overview } from "./help.js";
import { nearest } from "./suggest.js";
import { print, tell, tellDiagnostics } from "./terminal.js";
import { tuneV8 } from "./tuning.js";

const COMMANDS: readonly Command[] = [convert, info, top, dump, serve, symbolStore];
const HELP_FLAGS = ["--help", "-h"];
const HELP_WORDS = ["help", ...HELP_FLAGS];
const EXIT_CODES: Record<ErrorKind, number> = {
  input: 1,
  empty: 1,
  memory: 1,
  usage: 2,
  fault: 70,
};

async function main([first, ...words]: string[]): Promise<void> {
  if (first === "--version") return print([`tracemill ${version}`]);
  if (first && HELP_WORDS.includes(first)) {
    const topic = words.find((word) => !HELP_WORDS.includes(word));
    return topic ? main([topic, "--help"]) : print(overview(COMMANDS));
  }
  const command = findCommand(first);
  tuneV8();
  const engine = await createEngine();
  const flagWords = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if (flagWords.some((word) => HELP_FLAGS.includes(word))) {
    return print(helpOf(command, engine.catalog));
  }
  await command.run(parseArguments(words, command.flags(engine.catalog)), engine);
}

function findCommand(name: string | undefined): Command {
  const command = COMMANDS.find((each) => each.name === name);
  if (command) return command;
  const names = COMMANDS.map((each) => each.name);
  const meant = name && nearest(name, names);
  throw usageError(
    name === undefined ? "no command was given" : `there is no command "${name}"`,
    meant ? `Did you mean ${meant}?` : `Start with one of: ${names.join(", ")}. --help says more.`,
  );
}

/** Tells the user, and returns the exit code. */
function report(error: unknown): number {
  if (!(error instanceof TracemillError)) {
    tell("error", `Tracemill met a fault of its own (${error})`, "Please report this.");
    return EXIT_CODES.fault;
  }
  // Whoever read the output has had enough, as `head` does.
  if (codeOf(error.cause) === "EPIPE") return 0;
  tellDiagnostics(error.diagnostics);
  tell("error", error.message, error.remedy);
  return EXIT_CODES[error.kind];
}

// Every write has been synchronous, so there is nothing to wait for.
main(process.argv.slice(2))
  .then(() => 0, report)
  .then((code) => process.exit(code));
