import type { HostOutput } from "../host.js";
import { DiskFullError } from "./problems.js";
import { TemporaryFile } from "./temporary_file.js";

/** A smaller output never touches the disk before the user saves it. */
const MAX_IN_MEMORY = 16 << 20;

export interface BrowserOutput extends HostOutput {
  readonly size: number;
  /** The output, unless it has gone to a file of the user's. */
  finish(): Promise<Blob | undefined>;
}

/** Copies of the chunks written, until an asynchronous step can pass them on. */
class Backlog {
  size = 0;
  protected chunks: Uint8Array<ArrayBuffer>[] = [];

  write(chunk: Uint8Array): void {
    this.chunks.push(chunk.slice());
    this.size += chunk.length;
  }
}

/** Goes to a temporary file once it is large, or to Blobs where there can be none. */
export class StoredOutput extends Backlog implements BrowserOutput {
  #file: TemporaryFile | undefined;
  #hasTriedFile = false;
  readonly #parts: Blob[] = [];

  constructor(readonly fileName: string) {
    super();
  }

  override write(chunk: Uint8Array): void {
    if (!this.#file) {
      super.write(chunk);
      return;
    }
    this.#file.write(this.size, chunk);
    this.size += chunk.length;
  }

  async drain(): Promise<void> {
    if (this.#file || this.size <= MAX_IN_MEMORY) return;
    const chunks = this.chunks.splice(0);
    if (!this.#hasTriedFile) this.#file = await TemporaryFile.create(this.fileName);
    this.#hasTriedFile = true;
    if (this.#file) {
      this.size = 0;
      for (const chunk of chunks) this.write(chunk);
    } else if (chunks.length > 0) {
      this.#parts.push(new Blob(chunks));
    }
  }

  async finish(): Promise<Blob> {
    const blob = (await this.#file?.close()) ?? new Blob([...this.#parts, ...this.chunks]);
    // A Blob that the browser had no room for fails only when it is read.
    const last = await blob
      .slice(-1)
      .arrayBuffer()
      .catch(() => undefined);
    if (!last || blob.size !== this.size) throw new DiskFullError();
    return blob;
  }
}

/** Goes to a file that the user chose, which takes its place only when it is whole. */
export class PickedOutput extends Backlog implements BrowserOutput {
  constructor(readonly stream: FileSystemWritableFileStream) {
    super();
  }

  async drain(): Promise<void> {
    for (const chunk of this.chunks.splice(0)) await this.stream.write(chunk);
  }

  async finish(): Promise<undefined> {
    await this.stream.close();
  }
}
