import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./paths.mjs";
import { capture } from "./run.mjs";

/** The files that git does not ignore, at these paths or else everywhere.
 * @param {string[]} paths */
export function projectFiles(paths) {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...paths];
  return capture("git", args)
    .split("\0")
    .filter((file) => file && existsSync(join(ROOT, file)));
}

/** @param {string} file */
export function isCpp(file) {
  return /\.(cc|h)$/.test(file);
}
