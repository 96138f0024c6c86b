import { closeSync, fchmodSync, fchownSync, openSync, type Stats, write } from "node:fs";
import { writeFully } from "./descriptors.js";
import { succeeds } from "./system_error.js";

/** A smaller file is not worth starting a thread for. */
const WRITTEN_AT_ONCE = 2 << 20;
const BUFFER_SIZE = 1 << 20;
/** The core waits between steps until no more than this many writes are under way. */
const STEADY_WRITES = 8;
/** Within a step nothing can be waited for. Past this many, the core's thread writes by itself. */
const MAX_WRITES = 32;

const OWNER_ONLY = 0o600;
const UNCHANGED = -1;

/** As far as the user may and the file system can. No other group gets the old group's rights. */
function inheritAccess(fd: number, { uid, gid, mode }: Stats): void {
  const hasGroup = succeeds(() => fchownSync(fd, UNCHANGED, gid));
  const groupAsOthers = (mode & 0o707) | ((mode & 0o007) << 3);
  succeeds(() => fchmodSync(fd, hasGroup ? mode & 0o777 : groupAsOthers));
  succeeds(() => fchownSync(fd, uid, UNCHANGED));
}

/**
 * Writes a new file. The system takes about as long to store a large output as the core takes to
 * make it, so a thread of Node's pool does that meanwhile.
 */
export class FileWriter {
  readonly #fd: number;
  readonly #spareBuffers: Uint8Array[] = [];
  readonly #writes = new Set<Promise<void>>();
  #size = 0;
  #failure: { error: unknown } | undefined;
  #closed: Promise<void> | undefined;

  /** The file gets the owner and the permissions of `replaced`. */
  constructor(path: string, replaced: Stats | undefined) {
    this.#fd = openSync(path, "wx", replaced ? OWNER_ONLY : undefined);
    if (replaced) inheritAccess(this.#fd, replaced);
  }

  write(chunk: Uint8Array): void {
    for (let done = 0; done < chunk.length; done += BUFFER_SIZE) {
      const part = chunk.subarray(done, done + BUFFER_SIZE);
      if (this.#size < WRITTEN_AT_ONCE || this.#writes.size >= MAX_WRITES) {
        writeFully(this.#fd, part, this.#size);
      } else {
        this.#writeLater(part, this.#size);
      }
      this.#size += part.length;
    }
  }

  /** Waits while the disk is behind, and throws if a write has failed. */
  async drain(): Promise<void> {
    while (this.#writes.size > STEADY_WRITES) await Promise.race(this.#writes);
    if (this.#failure) throw this.#failure.error;
  }

  /** Waits for every write, so that none can reach another file that gets the descriptor. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  /** Closes a file whose content is no longer wanted. */
  abandon(): void {
    this.close().catch(() => {});
  }

  /** With no write under way it closes at once: one step may write thousands of small files. */
  async #close(): Promise<void> {
    if (this.#writes.size > 0) await Promise.all(this.#writes);
    closeSync(this.#fd);
    await this.drain();
  }

  #writeLater(part: Uint8Array, offset: number): void {
    const buffer = this.#spareBuffers.pop() ?? Buffer.allocUnsafeSlow(BUFFER_SIZE);
    buffer.set(part);
    const copy = buffer.subarray(0, part.length);
    const written = new Promise<number>((resolve, reject) => {
      write(this.#fd, copy, 0, copy.length, offset, (error, count) =>
        error ? reject(error) : resolve(count),
      );
    })
      .then((count) => writeFully(this.#fd, copy.subarray(count), offset + count))
      .catch((error) => {
        this.#failure ??= { error };
      })
      .finally(() => {
        this.#writes.delete(written);
        this.#spareBuffers.push(buffer);
      });
    this.#writes.add(written);
  }
}
