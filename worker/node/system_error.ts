import { getSystemErrorMap } from "node:util";
import { TracemillError } from "../error.js";

const NO_RIGHT = "Check the permissions of the file and of its folder.";
const NO_ROOM = "Free some space, or use another disk. Temporary files go where TMPDIR says.";
const REMEDIES: Readonly<Record<string, string>> = {
  ENOENT: "Check the path.",
  ENOTDIR: "Check the path.",
  EACCES: NO_RIGHT,
  EPERM: NO_RIGHT,
  ENOSPC: NO_ROOM,
  EDQUOT: NO_ROOM,
  EFBIG: NO_ROOM,
};

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error ? (error as NodeJS.ErrnoException).code : undefined;
}

/** Words a failure of the system as "cannot `doing`: why". Any other error is returned as it is. */
export function explain(error: unknown, doing: string): unknown {
  const errno = error instanceof Error ? (error as NodeJS.ErrnoException).errno : undefined;
  if (errno === undefined) return error;
  const [code = "", why = String(error)] = getSystemErrorMap().get(errno) ?? [];
  const remedy = REMEDIES[code] ?? "Mend that, and try again.";
  return new TracemillError("input", `cannot ${doing}: ${why}`, remedy, { cause: error });
}

export function attempt<T>(doing: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw explain(error, doing);
  }
}

export function attemptLater<T>(doing: string, action: () => Promise<T>): Promise<T> {
  return action().catch((error) => Promise.reject(explain(error, doing)));
}

/** For what not every user may do, or not every file system can. */
export function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return false;
  }
}
