import { TracemillError } from "../error.js";
import type { HostFile } from "../host.js";
import { BLOCK_SIZE, BlockFetcher, fetchSlice } from "./block_fetcher.js";

/** Of all files together. */
const MAX_BLOCKS = 48;
/** Shared among the passes through a file that run side by side. */
const BLOCKS_AHEAD = 12;
const MAX_PASSES = 24;
/** A read of this size is taken for part of a pass. */
const BULK_SIZE = 256 << 10;
/** Enough for the core to tell what most files are. */
const HEAD_SIZE = 64 << 10;

/** By file and index, the least recently used first. */
const blocks = new Map<string, Uint8Array<ArrayBuffer>>();
let fileCount = 0;

function useBlock(key: string, bytes = blocks.get(key)): Uint8Array | undefined {
  blocks.delete(key);
  if (bytes) blocks.set(key, bytes);
  return bytes;
}

/** Returns the buffer of the block that had to go, if it can take another. */
function makeRoom(): ArrayBuffer | undefined {
  const [oldest] = blocks;
  if (!oldest || blocks.size < MAX_BLOCKS) return undefined;
  const [key, { buffer }] = oldest;
  blocks.delete(key);
  return buffer.byteLength === BLOCK_SIZE ? buffer : undefined;
}

/**
 * A Blob as the core's file. The core's reads are synchronous, which is a browser's slowest way to
 * read, so what the next step is likely to want is fetched between steps.
 */
export class BlobFile implements HostFile {
  readonly size: number;
  readonly #blob: Blob;
  readonly #fetcher: BlockFetcher;
  readonly #id = fileCount++;
  #head: Uint8Array | undefined;
  /** The blocks that the last step read from, and whether in bulk. */
  readonly #touched = new Map<number, boolean>();

  constructor(
    readonly name: string,
    blob: Blob,
  ) {
    this.#blob = blob;
    this.#fetcher = new BlockFetcher(blob);
    this.size = blob.size;
  }

  /** Holds the file's start until `dropHead`. Many files can be fetched at once this way. */
  async fetchHead(): Promise<void> {
    this.#head = await fetchSlice(this.#blob, 0, HEAD_SIZE);
  }

  dropHead(): void {
    this.#head = undefined;
  }

  read(offset: number, into: Uint8Array): number {
    const end = offset + into.length;
    for (let at = offset; at < end; ) {
      const isInHead = this.#head && at < this.#head.length;
      const known = isInHead ? this.#head?.subarray(at) : this.#fromBlock(at, into.length);
      const bytes = known?.subarray(0, end - at) ?? this.#readNow(at, end);
      into.set(bytes, at - offset);
      at += bytes.length;
    }
    return into.length;
  }

  async readAhead(): Promise<void> {
    const touched = this.#touched;
    const lasts = [...touched]
      .filter(([index, inBulk]) => !touched.has(index + 1) && (inBulk || touched.has(index - 1)))
      .map(([index]) => index)
      .sort((a, b) => a - b)
      .slice(0, MAX_PASSES);
    touched.clear();
    const depth = Math.ceil(BLOCKS_AHEAD / lasts.length);
    await Promise.all(
      lasts.map((last, at) =>
        this.#fetchRun(last, Math.min(last + depth + 1, lasts[at + 1] ?? Infinity)),
      ),
    );
  }

  /** A failure is left for the synchronous read to meet and report. */
  async #fetchRun(first: number, end: number): Promise<void> {
    for (let index = first; index < end && index * BLOCK_SIZE < this.size; index++) {
      const key = this.#keyOf(index);
      if (useBlock(key)) continue;
      const bytes = await this.#fetcher.fetch(index, makeRoom() ?? new ArrayBuffer(BLOCK_SIZE));
      if (!useBlock(key, bytes)) return;
    }
  }

  /** A read costs much however small it is, so a step's second one in a block takes all of that. */
  #fromBlock(offset: number, readSize: number): Uint8Array | undefined {
    const index = Math.floor(offset / BLOCK_SIZE);
    const key = this.#keyOf(index);
    const wasInBulk = this.#touched.get(index);
    this.#touched.set(index, wasInBulk || readSize >= BULK_SIZE);
    if (wasInBulk !== undefined && readSize < BLOCK_SIZE && !blocks.has(key)) {
      const begin = index * BLOCK_SIZE;
      makeRoom();
      blocks.set(key, this.#readNow(begin, Math.min(begin + BLOCK_SIZE, this.size)));
    }
    return useBlock(key)?.subarray(offset % BLOCK_SIZE);
  }

  #keyOf(index: number): string {
    return `${this.#id}:${index}`;
  }

  #readNow(begin: number, end: number): Uint8Array<ArrayBuffer> {
    let cause: unknown;
    try {
      const buffer = new FileReaderSync().readAsArrayBuffer(this.#blob.slice(begin, end));
      // Not every browser throws for a file that has become shorter.
      if (buffer.byteLength === end - begin) return new Uint8Array(buffer);
    } catch (error) {
      if (error instanceof RangeError) throw error;
      cause = error;
    }
    const message = `${this.name}: the file has changed or gone since it was opened`;
    throw new TracemillError("input", message, "Drop it on the page again.", { cause });
  }
}
