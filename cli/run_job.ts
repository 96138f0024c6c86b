import type { Engine } from "../worker/engine.js";
import type { Destination } from "../worker/node/outputs.js";
import { type NodeJob, runInto } from "../worker/node/run.js";
import type { Progress, Report } from "../worker/types.js";
import { ProgressBar } from "./progress_bar.js";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a job under a progress bar, and commits its output only if it succeeds. */
export async function runToEnd(
  engine: Engine,
  job: NodeJob,
  destination: Destination,
): Promise<Report> {
  const bar = new ProgressBar();
  // With nothing to remove, a signal keeps its own effect, which also ends a blocked write.
  if (destination.isStaged) {
    beforeEndingSignal(() => {
      bar.erase();
      destination.discard();
    });
  }
  const write = (chunk: Uint8Array) => {
    if (!destination.isStaged) bar.erase();
    destination.write(chunk);
  };
  const onProgress = (progress: Progress) => bar.draw(progress);
  try {
    return await runInto(engine, { ...job, onProgress }, { ...destination, write });
  } finally {
    bar.erase();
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
