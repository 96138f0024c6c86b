import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout. */
export const ROOT = resolve(fileURLToPath(new URL("../..", import.meta.url)));

/** Toolchain, library sources and build results, shared by every checkout of this user. */
export const CACHE = resolve(
  process.env.TRACEMILL_CACHE ||
    join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tracemill"),
);
