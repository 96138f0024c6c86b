import { setFlagsFromString } from "node:v8";

/** V8 complains of a flag that it does not know, and these have been tried up to this version. */
const LAST_KNOWN_V8 = 12;

/** Suits V8 to a process that runs one job and ends. Call it before the module is compiled. */
export function tuneV8(): void {
  if (Number.parseInt(process.versions.v8, 10) > LAST_KNOWN_V8) return;
  // A job calls a small part of the module, and need not check the rest.
  setFlagsFromString("--wasm-lazy-validation");
  // By default V8 also optimizes functions that will never repay it. They delay the hot ones, and
  // the exit waits for them.
  setFlagsFromString("--wasm-tiering-budget=100000000");
  // These make optimizing take longer, and Clang has unrolled the loops that gain by it.
  setFlagsFromString("--no-wasm-loop-unrolling");
  setFlagsFromString("--no-wasm-loop-peeling");
}
