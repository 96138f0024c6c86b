import { readFileSync } from "node:fs";
import { runJob, type SymbolSource, symbolFile } from "../api/job.js";
import { fileInMemory } from "../api/memory.js";
import { resolveOptions } from "../api/options.js";
import type { NodeInput as Input, InspectRequest } from "../api/types.js";
import { Engine } from "../engine.js";
import type { HostFile, HostOutput } from "../host.js";
import type { Report } from "../types.js";
import { InputFiles, identityAt } from "./input_files.js";
import type { Destination } from "./outputs.js";
import { joinedFile, partsOf } from "./recording_folder.js";
import { isFolder, symbolFolder } from "./symbol_folder.js";
import { TemporaryFile } from "./temporary.js";

export interface NodeJob extends Omit<InspectRequest<Input>, "options"> {
  format: string;
  options?: object | undefined;
  /** Files that the caller has read for the job, which the output must not replace either. */
  alsoRead?: readonly string[] | undefined;
  /** Added before `symbols`. */
  moreSymbols?: ((files: InputFiles) => SymbolSource[]) | undefined;
  output?: (HostOutput & Partial<Pick<Destination, "protect">>) | undefined;
}

let compiled: WebAssembly.Module | undefined;

/** A new instance of the module. Its memory goes back to the system once it is dropped. */
export function createEngine(): Promise<Engine> {
  compiled ??= new WebAssembly.Module(readFileSync(new URL("tracemill.wasm", import.meta.url)));
  return Engine.create(compiled);
}

/** Node looks for signals between two immediates, but not always before the first. */
function pause(): Promise<void> {
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}

/** Commits the output only if the job succeeds. */
export async function runInto(engine: Engine, job: NodeJob, output: Destination): Promise<Report> {
  try {
    for (const path of job.alsoRead ?? []) output.protect(identityAt(path));
    output.begin();
    const report = await runInNode(engine, { ...job, output });
    // Ctrl-C also ends the program that feeds a pipe, and the input then only seems whole.
    await pause();
    job.signal?.throwIfAborted();
    await output.commit();
    return report;
  } finally {
    output.discard();
  }
}

export async function runInNode(engine: Engine, job: NodeJob): Promise<Report> {
  const { format, output, signal } = job;
  const files = new InputFiles();
  const storage = new TemporaryFile();
  const protect = (file: HostFile) => {
    output?.protect?.(files.identityOf(file));
    return file;
  };
  const open = async (input: Input) =>
    typeof input === "string" ? protect(await files.open(input, signal)) : fileInMemory(input);
  const openRecording = async (input: Input) => {
    const parts = typeof input === "string" ? partsOf(input) : [];
    if (parts.length === 0) return open(input);
    return joinedFile(String(input), await Promise.all(parts.map(open)));
  };

  try {
    signal?.throwIfAborted();
    const options = await resolveOptions(engine.catalog, format, job.options ?? {}, open);
    const symbols = job.moreSymbols?.(files) ?? [];
    for (const given of job.symbols ?? []) {
      if (typeof given === "string" && isFolder(given)) symbols.push(symbolFolder(given, files));
      else symbols.push(symbolFile(await open(given)));
    }
    const inputs: HostFile[] = [];
    for (const input of job.inputs) inputs.push(await openRecording(input));
    const request = { ...job, inputs, symbols, options, onSymbolFile: protect };
    return await runJob(engine, { storage, pause }, request);
  } finally {
    files.close();
    storage.close();
  }
}
