import type { Destination } from "./outputs.js";
import { DiskFullError } from "./problems.js";
import type { TemporaryFile } from "./temporary_file.js";

/** While it is downloaded, a stored output takes its room on the disk twice. */
const MAX_STORED = 2 * 2 ** 30;
const CHUNK_SIZE = 1 << 20;

/**
 * An output in the browser's storage, which is the quickest way to the downloads. If it outgrows
 * that, or is going to, all of it moves to the destination that `openRoomier` gives, if any.
 */
export class StoredOutput implements Destination {
  readonly #file: TemporaryFile;
  readonly #likelySize: () => number;
  #openRoomier: (() => Promise<Destination | undefined>) | undefined;
  #roomier: Destination | undefined;
  #storedSize = 0;
  /** What found no room since the last drain. */
  readonly #waiting: Uint8Array[] = [];

  constructor(
    file: TemporaryFile,
    likelySize: () => number,
    openRoomier: () => Promise<Destination | undefined>,
  ) {
    this.#file = file;
    this.#likelySize = likelySize;
    this.#openRoomier = openRoomier;
  }

  write(chunk: Uint8Array): void {
    if (this.#roomier) this.#roomier.write(chunk);
    else if (!this.#openRoomier) this.#store(chunk);
    else if (!this.#tryToStore(chunk)) this.#waiting.push(chunk.slice());
  }

  async drain(): Promise<void> {
    const lacksRoom = this.#waiting.length > 0 || this.#likelySize() > MAX_STORED;
    if (lacksRoom && this.#openRoomier) await this.#moveOn();
    await this.#roomier?.drain?.();
  }

  async finish(): Promise<Blob | undefined> {
    await this.drain();
    return this.#roomier ? this.#roomier.finish() : this.#file.close();
  }

  #store(chunk: Uint8Array): void {
    this.#file.write(this.#storedSize, chunk);
    this.#storedSize += chunk.length;
  }

  #tryToStore(chunk: Uint8Array): boolean {
    if (this.#waiting.length > 0 || this.#storedSize + chunk.length > MAX_STORED) return false;
    try {
      this.#store(chunk);
      return true;
    } catch {
      return false;
    }
  }

  async #moveOn(): Promise<void> {
    const roomier = await this.#openRoomier?.();
    if (roomier) await this.#pourInto(roomier);
    this.#openRoomier = undefined;
    this.#roomier = roomier;
    for (const chunk of this.#waiting.splice(0)) this.write(chunk);
  }

  async #pourInto(roomier: Destination): Promise<void> {
    const buffer = new Uint8Array(CHUNK_SIZE);
    for (let at = 0; at < this.#storedSize; at += CHUNK_SIZE) {
      const chunk = buffer.subarray(0, this.#storedSize - at);
      if (this.#file.read(at, chunk) < chunk.length) throw new DiskFullError();
      roomier.write(chunk);
      await roomier.drain?.();
    }
    this.#file.empty();
  }
}
