// Whole reads and writes on file descriptors, which the system may do in parts.
import { readSync, writeSync } from "node:fs";
import { codeOf } from "./system_error.js";

export const STANDARD_INPUT = 0;
export const STANDARD_OUTPUT = 1;
export const STANDARD_ERROR = 2;

const FULL_PIPE_WAIT_MS = 1;

/** Returns how much was read, which is less than `into` only at the end of the file. */
export function readFully(fd: number, offset: number, into: Uint8Array): number {
  let done = 0;
  while (done < into.length) {
    const count = readSync(fd, into, done, into.length - done, offset + done);
    if (count === 0) break;
    done += count;
  }
  return done;
}

/** Writes at `offset`, or else where the last write ended. */
export function writeFully(fd: number, bytes: Uint8Array, offset?: number): void {
  for (let done = 0; done < bytes.length; ) {
    try {
      const position = offset === undefined ? null : offset + done;
      done += writeSync(fd, bytes, done, bytes.length - done, position);
    } catch (error) {
      // An inherited pipe may be non-blocking, and the core cannot give way inside a step.
      if (codeOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FULL_PIPE_WAIT_MS);
    }
  }
}
