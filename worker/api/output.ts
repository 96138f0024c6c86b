// How both APIs give their caller the result.
import { TracemillError } from "../error.js";
import type { HostOutput } from "../host.js";
import type { Report } from "../types.js";
import { type SplitOptions, writesParts } from "./options.js";
import type { Converted } from "./types.js";

/** Runs a job into the caller's `output`. If there is none, the result has the bytes. */
export async function deliver(
  output: HostOutput | undefined,
  options: SplitOptions,
  run: (output: HostOutput) => Promise<Report>,
): Promise<Report | Converted> {
  if (writesParts(options) && !output?.beginPart) {
    const remedy = "Add the option zip, to get them in one.";
    throw new TracemillError("usage", "the option split gives several files", remedy);
  }
  const chunks: Uint8Array[] = [];
  const taker = output ?? { write: (chunk: Uint8Array) => void chunks.push(chunk) };
  const report = await run({
    // A stream would keep the view on the module's memory, and later write what is there by then.
    write: (chunk) => taker.write(chunk.slice()),
    beginPart: (name) => output?.beginPart?.(name),
    drain: async () => output?.drain?.(),
  });
  return output ? report : { ...report, bytes: joined(chunks) };
}

function joined(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const all = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}
