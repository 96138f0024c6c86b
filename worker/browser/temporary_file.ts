import type { HostStorage } from "../host.js";
import { DiskFullError } from "./problems.js";

/** A file in the origin's private file system. The page removes it, by the start of its name. */
export class TemporaryFile implements HostStorage {
  readonly #entry: FileSystemFileHandle;
  readonly #access: FileSystemSyncAccessHandle;

  private constructor(entry: FileSystemFileHandle, access: FileSystemSyncAccessHandle) {
    this.#entry = entry;
    this.#access = access;
  }

  /** Undefined where the browser has no such storage, as in some private windows. */
  static async create(name: string): Promise<TemporaryFile | undefined> {
    try {
      const root = await navigator.storage.getDirectory();
      const entry = await root.getFileHandle(name, { create: true });
      return new TemporaryFile(entry, await entry.createSyncAccessHandle());
    } catch {
      return undefined;
    }
  }

  write(offset: number, bytes: Uint8Array): void {
    // A private window of Chromium returns an error code in place of the count.
    if (this.#access.write(bytes, { at: offset }) !== bytes.length) throw new DiskFullError();
  }

  read(offset: number, into: Uint8Array): number {
    return this.#access.read(into, { at: offset });
  }

  empty(): void {
    this.#access.truncate(0);
  }

  close(): Promise<File> {
    this.#access.close();
    return this.#entry.getFile();
  }
}

/** For what can be had in a slower way too. At the first failure it gives all its room back. */
export class ExpendableStorage implements HostStorage {
  #file: TemporaryFile | undefined;

  constructor(file: TemporaryFile) {
    this.#file = file;
  }

  write(offset: number, bytes: Uint8Array): void {
    this.#attempt((file) => file.write(offset, bytes));
  }

  read(offset: number, into: Uint8Array): number {
    return this.#attempt((file) => file.read(offset, into)) ?? 0;
  }

  #attempt<T>(action: (file: TemporaryFile) => T): T | undefined {
    const file = this.#file;
    try {
      return file && action(file);
    } catch {
      this.#file = undefined;
      try {
        file?.empty();
      } catch {
        // The page removes the file with the worker.
      }
      return undefined;
    }
  }
}

const PAGE_SIZE = 1 << 20;

/** Stands in for a temporary file, in memory that at least is not the module's. */
export class MemoryStorage implements HostStorage {
  readonly #pages: Uint8Array[] = [];

  write(offset: number, bytes: Uint8Array): void {
    this.#visit(offset, bytes, (stored, given) => stored.set(given));
  }

  read(offset: number, into: Uint8Array): number {
    this.#visit(offset, into, (stored, given) => given.set(stored));
    return into.length;
  }

  #visit(
    offset: number,
    bytes: Uint8Array,
    copy: (stored: Uint8Array, given: Uint8Array) => void,
  ): void {
    for (let done = 0; done < bytes.length; ) {
      const index = Math.floor((offset + done) / PAGE_SIZE);
      const within = (offset + done) % PAGE_SIZE;
      this.#pages[index] ??= new Uint8Array(PAGE_SIZE);
      const stored = this.#pages[index].subarray(within, within + bytes.length - done);
      copy(stored, bytes.subarray(done, done + stored.length));
      done += stored.length;
    }
  }
}
