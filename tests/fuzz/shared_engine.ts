// Runs jobs on one instance of the module, as the page does. A new one for each job, as in the API,
// would take most of a sweep's time, and would hide what a job leaks or leaves behind.
import { readFileSync } from "node:fs";
import { Engine } from "../../worker/engine.js";
import { type NodeJob, runInNode } from "../../worker/node/run.js";

const path = new URL("../../dist/tracemill.wasm", import.meta.url);
const compiled = new WebAssembly.Module(readFileSync(path));
let engine: Engine | undefined;

export async function convert(job: NodeJob) {
  if (!engine || engine.core.isBroken) engine = await Engine.create(compiled);
  return runInNode(engine, job);
}
