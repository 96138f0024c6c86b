// Each analysis and each export has a worker of its own, since only ending one frees its memory.
// Two are started ahead: one for a drop, and one for the download that may follow at once.
import type { Catalog } from "../../../worker/types.js";
import { Store } from "../lib/store.js";
import { compiledModule } from "./module.js";
import { WorkerClient } from "./worker_client.js";

const SPARE_COUNT = 2;
/** After a job, so that its picture or its download has the processors first. */
const SPARE_DELAY_MS = 1000;

/** Empty until the first worker has started. */
export const catalog = new Store<Catalog>({ outputs: [], options: [] });

const spares = new Set<Promise<WorkerClient>>();
let spareTimer: number | undefined;

/** The caller ends it. */
export async function startWorker(): Promise<WorkerClient> {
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

export function prepareWorkers(): void {
  while (spares.size < SPARE_COUNT) {
    const spare = startWorker();
    spares.add(spare);
    // Whoever needs a worker tries again, and reports the failure.
    spare.catch(() => spares.delete(spare));
  }
}

/** Call it when a job is over. */
export function prepareWorkersSoon(): void {
  clearTimeout(spareTimer);
  spareTimer = window.setTimeout(prepareWorkers, SPARE_DELAY_MS);
}

/** One that was started ahead, if there is any. The caller ends it. */
export function takeWorker(): Promise<WorkerClient> {
  const [worker = startWorker()] = spares;
  spares.delete(worker);
  clearTimeout(spareTimer);
  return worker;
}
