export const BLOCK_SIZE = 1 << 20;

const MAX_STREAMS = 32;
/** A browser checks that a file is unchanged only as a stream opens, so none is left open. */
const STREAM_IDLE_MS = 1000;
const PATIENCE_MS = 5000;

/**
 * Fetches blocks of a Blob through one stream for each run of them, into buffers that are used
 * again. In Chromium that takes a quarter of the time of a slice for each block, most of which goes
 * into setting up new memory.
 */
export class BlockFetcher {
  readonly #blob: Blob;
  /** By the block that each will give next, oldest first. */
  readonly #streams = new Map<number, ReadableStreamBYOBReader>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(blob: Blob) {
    this.#blob = blob;
  }

  /** Takes `buffer`, of BLOCK_SIZE bytes, for its own. Undefined if the block cannot be read. */
  async fetch(index: number, buffer: ArrayBuffer): Promise<Uint8Array<ArrayBuffer> | undefined> {
    const begin = index * BLOCK_SIZE;
    const size = Math.min(BLOCK_SIZE, this.#blob.size - begin);
    const reader = this.#streams.get(index) ?? openReader(this.#blob.slice(begin));
    this.#streams.delete(index);
    if (!reader) return fetchSlice(this.#blob, begin, size);
    // Also keeps the reader from being collected, which in Chromium leaves its read unanswered.
    const patience = setTimeout(() => reader.cancel().catch(() => {}), PATIENCE_MS);
    const bytes = await fill(reader, buffer, size).catch(() => undefined);
    clearTimeout(patience);
    if (bytes) this.#keep(index + 1, reader);
    return bytes;
  }

  #keep(next: number, reader: ReadableStreamBYOBReader): void {
    this.#close(next);
    this.#streams.set(next, reader);
    const [oldest = next] = this.#streams.keys();
    if (this.#streams.size > MAX_STREAMS) this.#close(oldest);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      for (const index of this.#streams.keys()) this.#close(index);
    }, STREAM_IDLE_MS);
  }

  #close(index: number): void {
    const reader = this.#streams.get(index);
    this.#streams.delete(index);
    reader?.cancel().catch(() => {});
  }
}

/** Undefined if it cannot be read. */
export async function fetchSlice(blob: Blob, begin: number, size: number) {
  try {
    return new Uint8Array(await blob.slice(begin, begin + size).arrayBuffer());
  } catch {
    return undefined;
  }
}

/** Undefined in a browser whose Blobs give no byte streams. */
function openReader(blob: Blob): ReadableStreamBYOBReader | undefined {
  const stream = blob.stream();
  try {
    return stream.getReader({ mode: "byob" });
  } catch {
    stream.cancel().catch(() => {});
    return undefined;
  }
}

async function fill(reader: ReadableStreamBYOBReader, buffer: ArrayBuffer, size: number) {
  let filled = new Uint8Array(buffer, 0, 0);
  while (filled.length < size) {
    // Each read moves the memory to a new ArrayBuffer.
    const { length } = filled;
    const { done, value } = await reader.read(new Uint8Array(filled.buffer, length, size - length));
    if (done) return undefined;
    filled = new Uint8Array(value.buffer, 0, length + value.length);
  }
  return filled;
}
