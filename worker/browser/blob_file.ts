import { TracemillError } from "../error.js";
import type { HostFile } from "../host.js";

const BLOCK_SIZE = 2 << 20;
const BLOCKS_AHEAD = 6;
const MAX_BLOCKS = 32;
/** A read of this size is taken for part of a pass through the file. */
const BULK_SIZE = 256 << 10;
/** Enough for the core to tell what most files are. */
const HEAD_SIZE = 64 << 10;

interface Block {
  bytes?: Uint8Array;
  arrival: Promise<void>;
}

/** The blocks that were read ahead, of all files, oldest first. */
const blocks = new Map<string, Block>();
let fileCount = 0;

/**
 * A Blob as the core's file. A synchronous read leaves the worker idle while the browser fetches
 * the bytes, so the blocks after each bulk read are asked for early, to arrive while it computes.
 */
export class BlobFile implements HostFile {
  readonly size: number;
  readonly #blob: Blob;
  readonly #id = fileCount++;
  #head: Uint8Array | undefined;
  /** Where the last step's passes will go on. */
  readonly #nextOffsets = new Set<number>();

  constructor(
    readonly name: string,
    blob: Blob,
  ) {
    this.#blob = blob;
    this.size = blob.size;
  }

  /** Holds the file's start until `dropHead`. Many files can be fetched at once this way. */
  async fetchHead(): Promise<void> {
    this.#head = await this.#fetch(0, HEAD_SIZE);
  }

  dropHead(): void {
    this.#head = undefined;
  }

  read(offset: number, into: Uint8Array): number {
    if (into.length >= BULK_SIZE) {
      this.#nextOffsets.delete(offset);
      this.#nextOffsets.add(offset + into.length);
    }
    let done = 0;
    while (done < into.length) {
      const known = this.#knownFrom(offset + done)?.subarray(0, into.length - done);
      const bytes = known?.length ? known : this.#readNow(offset + done, offset + into.length);
      if (bytes.length === 0) break;
      into.set(bytes, done);
      done += bytes.length;
    }
    return done;
  }

  async readAhead(): Promise<void> {
    const offsets = [...this.#nextOffsets].slice(-MAX_BLOCKS / 4);
    this.#nextOffsets.clear();
    const depth = Math.min(BLOCKS_AHEAD, MAX_BLOCKS / 2 / offsets.length);
    const due: Promise<void>[] = [];
    for (const offset of offsets) {
      const first = Math.floor(offset / BLOCK_SIZE);
      for (let ahead = 0; ahead < depth && (first + ahead) * BLOCK_SIZE < this.size; ahead++) {
        const { arrival } = this.#request(first + ahead);
        if (ahead < depth / 2) due.push(arrival);
      }
    }
    await Promise.all(due);
  }

  #knownFrom(offset: number): Uint8Array | undefined {
    if (this.#head && offset < this.#head.length) return this.#head.subarray(offset);
    const index = Math.floor(offset / BLOCK_SIZE);
    return blocks.get(`${this.#id}:${index}`)?.bytes?.subarray(offset % BLOCK_SIZE);
  }

  #request(index: number): Block {
    const key = `${this.#id}:${index}`;
    const block: Block = blocks.get(key) ?? {
      arrival: this.#fetch(index * BLOCK_SIZE, BLOCK_SIZE).then((bytes) => {
        block.bytes = bytes;
      }),
    };
    blocks.delete(key);
    blocks.set(key, block);
    const [oldest] = blocks.keys();
    if (oldest && blocks.size > MAX_BLOCKS) blocks.delete(oldest);
    return block;
  }

  /** A failure is left for the synchronous read to meet and report. */
  async #fetch(offset: number, size: number): Promise<Uint8Array | undefined> {
    try {
      return new Uint8Array(await this.#blob.slice(offset, offset + size).arrayBuffer());
    } catch {
      return undefined;
    }
  }

  #readNow(begin: number, end: number): Uint8Array {
    try {
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.#blob.slice(begin, end)));
    } catch (cause) {
      if (cause instanceof RangeError) throw cause;
      const message = `${this.name}: the file has changed or gone since it was opened`;
      throw new TracemillError("input", message, "Drop it on the page again.", { cause });
    }
  }
}
