import { describeProblem } from "../../../worker/browser/problems.js";
import type { Problem } from "../../../worker/browser/protocol.js";

export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}

export function problemOf(error: unknown): Problem {
  return error instanceof ProblemError ? error.problem : describeProblem(error);
}
