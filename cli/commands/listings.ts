// The commands that print a text output of the core, which has the command's name.
import { openFile } from "../../worker/node/outputs.js";
import type { Command } from "../command.js";
import { jobFlags, jobOf } from "../job_flags.js";
import { runToEnd } from "../run_job.js";
import { tellDiagnostics } from "../terminal.js";

function listing(name: string, usage: string, summary: string): Command {
  return {
    name,
    usage,
    summary,
    flags: (catalog) => jobFlags(catalog, [name]),
    async run(args, engine) {
      const job = jobOf(args, engine.catalog, name);
      tellDiagnostics((await runToEnd(engine, job, openFile("-"))).diagnostics);
    },
  };
}

export const top = listing(
  "top",
  "INPUT... [--symbols PATH]... [options]",
  "Lists functions by their own cost and their total.",
);

export const dump = listing("dump", "INPUT", "Prints a pprof profile or a branch list as text.");
