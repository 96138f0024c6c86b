import type { Diagnostic, Report } from "./types.js";

/**
 * `input`: it cannot be converted. `empty`: it holds nothing to convert. `usage`: an option is wrong.
 * After `memory` and `fault` (a fault of Tracemill's own) the engine must be replaced.
 */
export type ErrorKind = "input" | "empty" | "usage" | "memory" | "fault";

export class TracemillError extends Error {
  override readonly name = "TracemillError";
  /** What the job had found out by then. */
  report: Report | undefined;
  /** What had been found wrong by then, which may explain the failure. */
  diagnostics: Diagnostic[] = [];

  constructor(
    readonly kind: ErrorKind,
    message: string,
    readonly remedy: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
