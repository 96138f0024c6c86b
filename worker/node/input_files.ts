import {
  type BigIntStats,
  closeSync,
  createReadStream,
  fstatSync,
  openSync,
  statSync,
} from "node:fs";
import type { Readable } from "node:stream";
import { TracemillError } from "../error.js";
import type { HostFile } from "../host.js";
import { readFully, STANDARD_INPUT } from "./descriptors.js";
import { attempt, explain } from "./system_error.js";
import { TemporaryFile } from "./temporary.js";

/** Far below any system's limit, however many files a job has. */
const MAX_OPEN_FILES = 64;

/** The same for every path and link that leads to one file. */
export function identityOf(stats: BigIntStats): string {
  return `${stats.dev}:${stats.ino}`;
}

export function identityAt(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && identityOf(stats);
}

/** The files that one job reads. */
export class InputFiles {
  /** In the order of their last use. */
  readonly #open = new Map<string, number>();
  readonly #copies: TemporaryFile[] = [];
  readonly #identities = new WeakMap<HostFile, string>();

  /** Any file, "-" for standard input. What cannot seek is first copied to one that can. */
  async open(path: string, signal?: AbortSignal): Promise<HostFile> {
    const name = path === "-" ? "standard input" : path;
    const stats = attempt(`read ${name}`, () =>
      path === "-" ? fstatSync(STANDARD_INPUT, { bigint: true }) : statSync(path, { bigint: true }),
    );
    if (stats.isDirectory()) {
      const remedy = "Name the files in it. A folder of symbols goes with --symbols.";
      throw new TracemillError("input", `${name}: this is a folder`, remedy);
    }
    // Those of /proc, kallsyms among them, claim to be empty.
    if (path !== "-" && stats.isFile() && stats.size > 0n) {
      attempt(`read ${name}`, () => this.#descriptor(path));
      return this.regular(path, stats);
    }
    const stream = path === "-" ? process.stdin : createReadStream(path);
    const file = await this.#copy(name, stream, signal);
    if (stats.isFile()) this.#identities.set(file, identityOf(stats));
    return file;
  }

  /** A regular file. It is opened only while it is being read. */
  regular(path: string, stats: BigIntStats, name = path): HostFile {
    const file: HostFile = {
      name,
      size: Number(stats.size),
      read: (offset, into) =>
        attempt(`read ${path}`, () => readFully(this.#descriptor(path), offset, into)),
    };
    this.#identities.set(file, identityOf(stats));
    return file;
  }

  identityOf(file: HostFile): string | undefined {
    return this.#identities.get(file);
  }

  close(): void {
    for (const fd of this.#open.values()) closeSync(fd);
    this.#open.clear();
    for (const copy of this.#copies) copy.close();
  }

  #descriptor(path: string): number {
    const fd = this.#open.get(path) ?? openSync(path, "r");
    this.#open.delete(path);
    this.#open.set(path, fd);
    for (const [oldest, oldestFd] of this.#open) {
      if (this.#open.size <= MAX_OPEN_FILES) break;
      this.#open.delete(oldest);
      closeSync(oldestFd);
    }
    return fd;
  }

  async #copy(name: string, stream: Readable, signal: AbortSignal | undefined): Promise<HostFile> {
    const copy = new TemporaryFile();
    this.#copies.push(copy);
    const stop = () => stream.destroy(signal?.reason);
    signal?.addEventListener("abort", stop);
    let size = 0;
    try {
      for await (const chunk of stream as AsyncIterable<Uint8Array>) {
        copy.write(size, chunk);
        size += chunk.length;
      }
    } catch (error) {
      throw explain(error, `read ${name}`);
    } finally {
      signal?.removeEventListener("abort", stop);
    }
    return { name, size, read: (offset, into) => copy.read(offset, into) };
  }
}
