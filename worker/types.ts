// What the core says of itself and of a job. All of it survives JSON and postMessage.

export type StreamKind = "samples" | "slices" | "events" | "branches" | "profile";

export interface OutputFormat {
  id: string;
  label: string;
  /** A file for another tool, a listing for the terminal, no bytes at all, or copies of binaries. */
  use: "file" | "text" | "inspect" | "store";
  madeFrom: StreamKind[];
  /** With their dots, the usual one first. */
  extensions: string[];
  opensWith: string;
}

export interface OptionSpec {
  /** The flag without its dashes. */
  name: string;
  aliases: string[];
  kind: "flag" | "number" | "text" | "file" | "words";
  group: string;
  placeholder: string;
  help: string;
  /** The only values that it takes; empty for any. */
  choices: string[];
  /** It bears on inputs that hold one of these. */
  inputs: StreamKind[];
  /** The formats that it bears on; empty for all. */
  outputs: string[];
}

export interface Catalog {
  outputs: OutputFormat[];
  options: OptionSpec[];
}

export type FileRole = "recording" | "symbols" | "any";

export interface Recording {
  id: number;
  name: string;
  format: string;
}

/** An archive can hold recordings and symbols at once. */
export interface FileContents {
  recordings: Recording[];
  /** The kind of symbol file, for people; empty if it is none. */
  symbols: string;
}

export interface Progress {
  bytesRead: number;
  bytesTotal: number;
}

/** Text here is as the recording has it, control characters included. Unknown is empty. */
export interface Summary {
  file: string;
  format: string;
  streams: StreamKind[];
  system: string;
  device: string;
  architecture: string;
  command: string;
  appVersion: string;
  clock: string;
  unixTimeMs: number | null;
  /** In decimal, since it may not fit a number. */
  firstTimeNs: string;
  durationNs: number;
  events: { name: string; count: number }[];
  threadCount: number;
  facts: { label: string; value: string }[];
}

export interface Diagnostic {
  id: string;
  severity: "note" | "warning";
  /** One line with no control characters. It has the count and the offset in it. */
  message: string;
  remedy: string;
  count: number;
  firstOffset: number | null;
}

export interface BinaryReport {
  path: string;
  buildId: string;
  status: "missing" | "in-recording" | "found" | "found-by-name" | "wrong-build-id";
  foundAt: string;
  /** Of the wrong file. */
  foundBuildId: string;
  hasNames: boolean;
  hasLines: boolean;
  hasUnwindTables: boolean;
  hasCode: boolean;
  /** Samples whose innermost frame it holds, or branches traced in it. */
  weight: number;
  /** Stacks that stop short for want of it. */
  stacksCut: number;
}

export interface Report {
  summaries: Summary[];
  diagnostics: Diagnostic[];
  /** Heaviest first. */
  binaries: BinaryReport[];
  /** The formats that these inputs convert to. */
  outputs: string[];
}
