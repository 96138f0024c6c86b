import { closeSync, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { HostStorage } from "../host.js";
import { readFully, writeFully } from "./descriptors.js";
import { attempt } from "./system_error.js";

/** A name to create exclusively in `folder`. */
export function temporaryPath(folder: string): string {
  return join(folder, `.tracemill-${process.pid}-${Math.random().toString(36).slice(2)}`);
}

/** A file that is made on first use and has no name, so that nothing is left however we end. */
export class TemporaryFile implements HostStorage {
  #fd: number | undefined;

  write(offset: number, bytes: Uint8Array): void {
    attempt(`write a temporary file in ${tmpdir()}`, () => writeFully(this.#open(), bytes, offset));
  }

  read(offset: number, into: Uint8Array): number {
    return attempt("read a temporary file", () => readFully(this.#open(), offset, into));
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  #open(): number {
    if (this.#fd === undefined) {
      const path = temporaryPath(tmpdir());
      this.#fd = openSync(path, "wx+", 0o600);
      unlinkSync(path);
    }
    return this.#fd;
  }
}
