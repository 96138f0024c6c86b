// What a host gives the core. Reads and writes are synchronous, and the arrays that they are given
// are views on the module's memory: copy what must outlast the call. Any of them may throw: the job
// then ends with that error, after its step.

export interface HostFile {
  /** For messages, and for matching binaries by name. It may be a path. */
  readonly name: string;
  readonly size: number;
  /** Fills `into`, which lies within the file, and returns how much was read. */
  read(offset: number, into: Uint8Array): number;
  /** Awaited after each step that read this file. */
  readAhead?(): Promise<void>;
}

export interface HostOutput {
  write(chunk: Uint8Array): void;
  /** What follows goes to a file of this plain name. Called only with the option `split`. */
  beginPart?(name: string): void;
  /** Awaited after each step, so that a slow reader holds the job back. */
  drain?(): Promise<void>;
}

/** One temporary file. It is first written once 20 MiB of scratch data are in memory. */
export interface HostStorage {
  write(offset: number, bytes: Uint8Array): void;
  read(offset: number, into: Uint8Array): number;
}

export interface Host {
  readonly storage: HostStorage;
  /** Resolves in a later task, so that messages and signals get their turn. */
  pause(): Promise<void>;
}
