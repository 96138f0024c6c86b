import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @param {string | Uint8Array} data */
export function sha256(data) {
  return createHash("sha256").update(data).digest("hex");
}

/** A short name for a recipe, which changes when any part of it does.
 * @param {...unknown} parts */
export function keyOf(...parts) {
  return sha256(JSON.stringify(parts)).slice(0, 12);
}

/** Leaves an equal file untouched, so that nothing that depends on it is rebuilt.
 * @param {string} path
 * @param {string} text */
export function writeIfChanged(path, text) {
  if (existsSync(path) && readFileSync(path, "utf8") === text) return;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** The sorted paths, relative to `folder`, of the files below it that match.
 * @param {string} folder
 * @param {RegExp} pattern */
export function filesBelow(folder, pattern) {
  if (!existsSync(folder)) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => pattern.test(path) && statSync(join(folder, path)).isFile())
    .sort();
}
