// The parts of the public API that are the same in Node and in a browser.
import type { Format, Options } from "#catalog";
import type { Progress, Report } from "../types.js";

export type { Format, Options };

/** A file in memory. Its name appears in messages, and matches a binary that has no build ID. */
export interface NamedBytes {
  name: string;
  bytes: Uint8Array;
}

/** A path, "-" for standard input, or a file in memory. */
export type NodeInput = string | NamedBytes;

export type BrowserInput = File | NamedBytes;

export interface InspectRequest<Input> {
  /** Recordings of any kind. Several merge. */
  inputs: readonly Input[];
  /** Symbol files, or archives of them. */
  symbols?: readonly Input[] | undefined;
  /** By the names of the command's flags. */
  options?: Options<Input> | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface ConvertRequest<Input> extends InspectRequest<Input> {
  format: Format;
}

export interface Converted extends Report {
  bytes: Uint8Array<ArrayBuffer>;
}
