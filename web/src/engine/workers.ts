// Each analysis and each export has a worker of its own, since only ending one frees its memory.
// One is always started ahead.
import type { Catalog } from "../../../worker/types.js";
import { Store } from "../lib/store.js";
import { compiledModule } from "./module.js";
import { WorkerClient } from "./worker_client.js";

/** Lets a small file have the processor to itself. */
const SPARE_DELAY_MS = 250;

/** Empty until the first worker has started. */
export const catalog = new Store<Catalog>({ outputs: [], options: [] });

let spare: Promise<WorkerClient> | undefined;

async function startWorker(): Promise<WorkerClient> {
  const worker = new WorkerClient();
  try {
    const described = await worker.call("start", [await compiledModule(), worker.prefix]);
    if (catalog.state.outputs.length === 0) catalog.set(described);
    return worker;
  } catch (error) {
    worker.end();
    throw error;
  }
}

export function prepareWorker(): void {
  spare ??= startWorker();
  // Whoever needs a worker tries again, and reports the failure.
  spare.catch(() => {
    spare = undefined;
  });
}

/** The caller ends it. */
export async function takeWorker(): Promise<WorkerClient> {
  const worker = spare ?? startWorker();
  spare = undefined;
  setTimeout(prepareWorker, SPARE_DELAY_MS);
  return worker;
}
