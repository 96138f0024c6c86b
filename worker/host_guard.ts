import type { HostFile, HostOutput, HostStorage } from "./host.js";

/**
 * Stands between the core and the host. An exception must not unwind through the module, so the
 * first one is kept for the end of the call, and the core sees a short read.
 */
export class HostGuard {
  #failure: { error: unknown } | undefined;
  readonly #justRead = new Set<HostFile>();

  /** A symbol file that cannot be read costs only itself: the core reports it as damaged. */
  file(file: HostFile, isVital: () => boolean): HostFile {
    return {
      name: file.name,
      size: file.size,
      read: (offset, into) => {
        if (file.readAhead) this.#justRead.add(file);
        return this.#attempt(() => file.read(offset, into), isVital()) ?? 0;
      },
    };
  }

  output(output: HostOutput | undefined): HostOutput {
    return {
      write: (chunk) => this.#attempt(() => output?.write(chunk)),
      beginPart: (name) => this.#attempt(() => output?.beginPart?.(name)),
    };
  }

  storage(storage: HostStorage): HostStorage {
    return {
      write: (offset, bytes) => this.#attempt(() => storage.write(offset, bytes)),
      read: (offset, into) => this.#attempt(() => storage.read(offset, into)) ?? 0,
    };
  }

  throwIfFailed(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }

  async readAhead(): Promise<void> {
    const files = [...this.#justRead];
    this.#justRead.clear();
    await Promise.all(files.map((file) => file.readAhead?.()));
  }

  #attempt<T>(call: () => T, isVital = true): T | undefined {
    if (this.#failure) return undefined;
    try {
      return call();
    } catch (error) {
      if (isVital) this.#failure = { error };
      return undefined;
    }
  }
}
