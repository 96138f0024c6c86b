// The public API for bundlers. docs/api.md describes it.
import { BlobFile } from "../browser/blob_file.js";
import { pause } from "../browser/pause.js";
import { MemoryStorage } from "../browser/temporary_file.js";
import { Engine } from "../engine.js";
import type { HostFile, HostOutput } from "../host.js";
import type { Report } from "../types.js";
import { runJob, symbolFile } from "./job.js";
import { fileInMemory } from "./memory.js";
import { resolveOptions } from "./options.js";
import { deliver } from "./output.js";
import type { Converted, ConvertRequest, BrowserInput as Input, InspectRequest } from "./types.js";

export { type ErrorKind, TracemillError } from "../error.js";
export type { HostOutput } from "../host.js";
export type * from "../types.js";
export type * from "./types.js";

/** Converts recordings, and hands the result over in chunks. */
export function convert(request: ConvertRequest<Input> & { output: HostOutput }): Promise<Report>;
/** Converts recordings, and returns the result. */
export function convert(request: ConvertRequest<Input>): Promise<Converted>;
export function convert(
  request: ConvertRequest<Input> & { output?: HostOutput },
): Promise<Report | Converted> {
  return deliver(request.output, request.options, (output) => run({ ...request, output }));
}

/** Reads recordings, and says what they hold and which of their binaries were found. */
export function inspect(request: InspectRequest<Input>): Promise<Report> {
  return run({ ...request, format: "summary" });
}

async function run(
  job: InspectRequest<Input> & { format: string; output?: HostOutput },
): Promise<Report> {
  job.signal?.throwIfAborted();
  const engine = await Engine.create(await compile());
  const options = await resolveOptions(engine.catalog, job.format, job.options ?? {}, open);
  const inputs = await Promise.all(job.inputs.map(open));
  const symbols = (await Promise.all((job.symbols ?? []).map(open))).map(symbolFile);
  const host = { storage: new MemoryStorage(), pause };
  return runJob(engine, host, { ...job, inputs, symbols, options });
}

let compiled: WebAssembly.Module | undefined;

async function compile(): Promise<WebAssembly.Module> {
  // Bundlers know this form: they copy the file, and put its new address here.
  const url = new URL(/* @vite-ignore */ "./tracemill.wasm", import.meta.url);
  compiled ??= await WebAssembly.compileStreaming(fetch(url));
  return compiled;
}

/** Only a worker can read a part of a file without giving way, as the core needs. */
async function open(input: Input): Promise<HostFile> {
  if (!(input instanceof Blob)) return fileInMemory(input);
  if ("FileReaderSync" in globalThis) return new BlobFile(input.name, input);
  return fileInMemory({ name: input.name, bytes: new Uint8Array(await input.arrayBuffer()) });
}
