// The public API in Node. docs/api.md describes it.
import { OutputInMemory } from "../api/memory.js";
import { requireOneFile, writesParts } from "../api/options.js";
import type {
  Converted,
  ConvertRequest,
  NodeInput as Input,
  InspectRequest,
} from "../api/types.js";
import type { HostOutput } from "../host.js";
import type { Report } from "../types.js";
import { openFile, openFolder } from "./outputs.js";
import { createEngine, runInNode } from "./run.js";

export type * from "../api/types.js";
export { type ErrorKind, TracemillError } from "../error.js";
export type { HostOutput } from "../host.js";
export type * from "../types.js";

/** Converts recordings, and writes the result to a path or hands it over in chunks. */
export function convert(
  request: ConvertRequest<Input> & { output: string | HostOutput },
): Promise<Report>;
/** Converts recordings, and returns the result. */
export function convert(request: ConvertRequest<Input>): Promise<Converted>;
export async function convert(
  request: ConvertRequest<Input> & { output?: string | HostOutput },
): Promise<Report | Converted> {
  const { output, ...job } = request;
  const engine = await createEngine();
  if (output === undefined) {
    requireOneFile(job.options);
    const memory = new OutputInMemory();
    return { ...(await runInNode(engine, { ...job, output: memory })), bytes: memory.bytes() };
  }
  if (typeof output !== "string") {
    if (!output.beginPart) requireOneFile(job.options);
    return runInNode(engine, { ...job, output });
  }
  const destination = writesParts(job.options) ? openFolder(output) : openFile(output);
  try {
    destination.begin();
    const report = await runInNode(engine, { ...job, output: destination });
    await destination.commit();
    return report;
  } finally {
    destination.discard();
  }
}

/** Reads recordings, and says what they hold and which of their binaries were found. */
export async function inspect(request: InspectRequest<Input>): Promise<Report> {
  return runInNode(await createEngine(), { ...request, format: "summary" });
}
