import type { HostOutput } from "../host.js";
import { DiskFullError } from "./problems.js";

/** A smaller output never touches the disk before the user saves it. */
const MAX_IN_MEMORY = 16 << 20;

export interface Destination extends HostOutput {
  /** The output, unless it has gone to a file of the user's. */
  finish(): Promise<Blob | undefined>;
}

/** Stays in memory up to a size, and only then opens its destination. */
export class BrowserOutput implements Destination {
  size = 0;
  readonly #open: () => Promise<Destination>;
  readonly #maxInMemory: number;
  readonly #chunks: Uint8Array<ArrayBuffer>[] = [];
  #destination: Destination | undefined;
  #moved: Promise<void> | undefined;

  constructor(open: () => Promise<Destination>, maxInMemory = MAX_IN_MEMORY) {
    this.#open = open;
    this.#maxInMemory = maxInMemory;
  }

  write(chunk: Uint8Array): void {
    if (this.#destination) this.#destination.write(chunk);
    else this.#chunks.push(chunk.slice());
    this.size += chunk.length;
  }

  async drain(): Promise<void> {
    if (this.size >= this.#maxInMemory) this.#moved ??= this.#moveOut();
    // A destination takes a while to open, and the job goes on meanwhile.
    if (this.size >= 3 * this.#maxInMemory) await this.#moved;
    await this.#destination?.drain?.();
  }

  async finish(): Promise<Blob | undefined> {
    await this.#moved;
    const blob = this.#destination ? await this.#destination.finish() : new Blob(this.#chunks);
    if (!blob) return undefined;
    // A Blob that the browser had no room for fails only when it is read.
    const last = await blob
      .slice(-1)
      .arrayBuffer()
      .catch(() => undefined);
    if (!last || blob.size !== this.size) throw new DiskFullError();
    return blob;
  }

  async #moveOut(): Promise<void> {
    const destination = await this.#open();
    for (const chunk of this.#chunks.splice(0)) destination.write(chunk);
    this.#destination = destination;
  }
}

/** The browser may move Blobs to the disk. */
export function blobParts(): Destination {
  const parts: Blob[] = [];
  return {
    write: (chunk) => parts.push(new Blob([chunk.slice()])),
    finish: async () => new Blob(parts),
  };
}

/** A file that the user chose, which gets its content only when that is whole. */
export async function pickedFile(handle: FileSystemFileHandle): Promise<Destination> {
  const stream = await handle.createWritable();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  return {
    write: (chunk) => chunks.push(chunk.slice()),
    async drain() {
      for (const chunk of chunks.splice(0)) await stream.write(chunk);
    },
    async finish() {
      await stream.close();
      return undefined;
    },
  };
}
