import { TracemillError } from "../error.js";
import type { Problem } from "./protocol.js";

/** The browser's storage, or the disk under it, took less than it was given. */
export class DiskFullError extends Error {}

export function downloadStopped(): TracemillError {
  const remedy = "Unless you cancelled it there, check the room on the disk, and export it again.";
  return new TracemillError("input", "the browser stopped the download", remedy);
}

/** What the file APIs throw for a file that is gone, locked or not the page's to write. */
const FILE_REFUSALS = [
  "InvalidStateError",
  "NoModificationAllowedError",
  "NotAllowedError",
  "NotFoundError",
  "NotReadableError",
  "SecurityError",
];

export function describeProblem(error: unknown): Problem {
  if (error instanceof TracemillError) {
    return { kind: error.kind, message: error.message, remedy: error.remedy, report: error.report };
  }
  const name = error instanceof Error ? error.name : "";
  if (error instanceof DiskFullError || name === "QuotaExceededError") {
    return {
      kind: "disk",
      message: "there is no more room on the disk, or in the part of it that the browser may use",
      remedy: "Free some space, leave private browsing, or select one thread or a shorter time.",
    };
  }
  if (error instanceof DOMException && FILE_REFUSALS.includes(name)) {
    return {
      kind: "disk",
      message: `the browser could not use the file (${error.message || name})`,
      remedy: "Export it again, to the downloads or to another folder.",
    };
  }
  if (error instanceof RangeError) {
    return {
      kind: "memory",
      message: "the browser has no more memory to give",
      remedy: "Close other tabs, leave private browsing, or select one thread or a shorter time.",
    };
  }
  return {
    kind: "fault",
    message: `Tracemill met a fault of its own (${String(error)})`,
    remedy: "Your files are unchanged. Please report this, with the recording if you can share it.",
  };
}
