// The public API in Node. docs/api.md describes it.
import { deliver } from "../api/output.js";
import type {
  Converted,
  ConvertRequest,
  NodeInput as Input,
  InspectRequest,
} from "../api/types.js";
import type { HostOutput } from "../host.js";
import type { Report } from "../types.js";
import { openDestination } from "./outputs.js";
import { createEngine, runInNode, runInto } from "./run.js";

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
  if (typeof output === "string") return runInto(engine, job, openDestination(output, job.options));
  return deliver(output, job.options, (taker) => runInNode(engine, { ...job, output: taker }));
}

/** Reads recordings, and says what they hold and which of their binaries were found. */
export async function inspect(request: InspectRequest<Input>): Promise<Report> {
  return runInNode(await createEngine(), { ...request, format: "summary" });
}
