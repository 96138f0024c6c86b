// What the page and its workers say to each other.
import type { ErrorKind } from "../error.js";
import type { Catalog, Progress, Report } from "../types.js";
import type { Analysis } from "./analysis.js";
import type { FunctionInfo, Interval, Outline } from "./view_types.js";

export interface InputFile {
  /** Unique in the page. */
  id: number;
  /** With the folders that it was dropped in. */
  name: string;
  blob: Blob;
}

export interface Problem {
  /** `disk`: there is no room for the output or for scratch data. */
  kind: ErrorKind | "disk";
  message: string;
  remedy: string;
  /** What had been found out by then. */
  report?: Report | undefined;
}

export interface RecordingInfo {
  /** The same in every worker that has the file. */
  key: string;
  name: string;
  format: string;
}

/** What a file turned out to be. */
export interface Verdict {
  recordings: RecordingInfo[];
  symbols: string;
  problem?: Problem;
}

export type OptionValues = Readonly<Record<string, boolean | string | readonly string[] | File>>;

export interface Source {
  /** Keys. Several merge. */
  recordings: readonly string[];
  options: OptionValues;
}

export interface Conversion extends Source {
  format: string;
  /** Where to write. With none, the output goes to the browser's storage. */
  target?: FileSystemFileHandle | undefined;
  /** Takes a large output to the downloads as it is written: see download_pipe.ts. */
  pipe?: MessagePort | undefined;
}

export interface Converted {
  /** Absent if it went to the target or the pipe. */
  blob?: Blob | undefined;
  size: number;
  report: Report;
}

/** A worker serves one analysis or one export, and is then ended, which frees its memory. */
export interface Tasks {
  /** `prefix` starts the name of each of its temporary files. */
  start(module: WebAssembly.Module, prefix: string): Catalog;
  /** By the files' ids. */
  addFiles(files: readonly InputFile[]): Map<number, Verdict>;
  /** Reads the recordings among them, only so that the browser compiles what that takes. */
  warmUp(files: readonly InputFile[]): void;
  convert(conversion: Conversion): Converted;
  analyze(source: Source): { report: Report; outline: Outline };
  narrow(filters: OptionValues): void;
  readDetail(window: Interval): void;
}

export type Queries = Pick<
  Analysis,
  | "totals"
  | "flame"
  | "timeline"
  | "activity"
  | "findSlice"
  | "functions"
  | "weigh"
  | "neighbors"
  | "hotCode"
>;

export type Calls = Tasks & Queries;

export interface TaskProgress extends Progress {
  bytesWritten?: number;
  /** Once, as soon as the outputs that apply are known. */
  report?: Report;
}

export type Request =
  | { kind: "call"; id: number; method: keyof Calls; args: unknown[] }
  | { kind: "cancel"; id: number }
  /** While a worker is held, its tasks wait at their next pause. */
  | { kind: "hold"; isHeld: boolean };

export type Reply =
  | { kind: "progress"; id: number; progress: TaskProgress }
  /** `functions` are those whose ids are new in this reply. */
  | { kind: "done"; id: number; result: unknown; functions: FunctionInfo[] }
  | { kind: "failed"; id: number; problem: Problem };
