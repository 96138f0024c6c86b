// The tests of this folder pass each limit of docs/limits.md in the wasm build, under these caps.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, fixture, tempFolder } from "../support/command.mjs";
import { classicTrace } from "../support/made_art.mjs";

const MEMORY_CAP_MIB = 256;
const TIME_CAP_MS = 30_000;

export const GIB = 2 ** 30;
export const METHOD = ["A", "a", "()V"];
export const TRACE = classicTrace([METHOD], [0, ~0]);

/**
 * Converts `input`. `symbols` is the one symbol file, or the file of another `flag`. With `size`, the
 * last of these files is filled up with zeros, which take no room on disk.
 */
export function capped(input, options = {}) {
  const { symbols, name = "symbols", flag = "--symbols", size } = options;
  const { to = "folded", mebibytes = MEMORY_CAP_MIB } = options;
  const cwd = tempFolder({ input, ...(symbols && { [name]: symbols }) });
  if (size) truncateSync(join(cwd, symbols ? name : "input"), size);
  const args = ["convert", "input", "--to", to, "-o", "output"];
  const cap = `--wasm-max-mem-pages=${16 * mebibytes}`;
  if (symbols) args.push(flag, name);
  const settings = { cwd, timeout: TIME_CAP_MS, killSignal: "SIGKILL", encoding: "utf8" };
  const { status, signal, stderr } = spawnSync(process.execPath, [cap, COMMAND, ...args], settings);
  assert.equal(signal, null, "it did not end in time");
  return { status, stderr, output: () => readFileSync(join(cwd, "output"), "utf8") };
}

export function expectRefusal(message, ...args) {
  const { status, stderr } = capped(...args);
  assert.match(stderr, message);
  assert.equal(status, 1);
}

/** Returns the output. */
export function expectWarning(message, ...args) {
  const { status, stderr, output } = capped(...args);
  assert.match(stderr, message);
  assert.equal(status, 0, stderr);
  return output();
}

/** A fixture with the fields at some offsets replaced. */
export function edited(path, edits) {
  const bytes = readFileSync(fixture(path));
  for (const [at, field] of edits(bytes)) field.copy(bytes, at);
  return bytes;
}
