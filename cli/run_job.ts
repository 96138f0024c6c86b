import { statSync } from "node:fs";
import type { Engine } from "../worker/engine.js";
import { identityOf } from "../worker/node/input_files.js";
import type { Destination } from "../worker/node/outputs.js";
import { type NodeJob, runInNode } from "../worker/node/run.js";
import type { Progress, Report } from "../worker/types.js";
import type { CommandJob } from "./job_flags.js";
import { ProgressBar } from "./progress_bar.js";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a job under a progress bar, and commits its output only if it succeeds. */
export async function runToEnd(
  engine: Engine,
  job: NodeJob & Partial<Pick<CommandJob, "lists">>,
  destination: Destination,
): Promise<Report> {
  const bar = new ProgressBar();
  const cleanUp = () => {
    bar.erase();
    destination.discard();
  };
  // With nothing to remove, a signal keeps its own effect, which also ends a blocked write.
  if (destination.isStaged) beforeEndingSignal(cleanUp);
  try {
    destination.begin();
    for (const list of job.lists ?? [])
      destination.protect(identityOf(statSync(list, { bigint: true })));
    const write = (chunk: Uint8Array) => {
      if (!destination.isStaged) bar.erase();
      destination.write(chunk);
    };
    const onProgress = (progress: Progress) => bar.draw(progress);
    const output = { ...destination, write };
    const report = await runInNode(engine, { ...job, output, onProgress });
    await destination.commit();
    return report;
  } finally {
    cleanUp();
  }
}

/** Runs `cleanUp`, and then dies of the signal, so that a calling shell stops too. */
function beforeEndingSignal(cleanUp: () => void): void {
  for (const signal of ENDING_SIGNALS) {
    process.once(signal, () => {
      cleanUp();
      process.kill(process.pid, signal);
    });
  }
}
