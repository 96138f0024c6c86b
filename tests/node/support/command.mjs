// Runs the built command, for tests.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const COMMAND = join(ROOT, "dist", "cli.js");

/** Only so that a hang fails a test instead of stopping the run. */
const HANG_MS = 120_000;

/** The path of a file in tests/fixtures. */
export function fixture(...parts) {
  return join(ROOT, "tests", "fixtures", ...parts);
}

/**
 * Runs `tracemill ...args` to its end. `options` are those of spawnSync, such as `input` and `cwd`.
 * Returns `status`, `stdout` and `stderr` as text, and standard output again as `bytes`.
 */
export function tracemill(args, options = {}) {
  const settings = { maxBuffer: 1 << 30, timeout: HANG_MS, killSignal: "SIGKILL", ...options };
  const run = spawnSync(process.execPath, [COMMAND, ...args], settings);
  assert.equal(run.signal, null, `tracemill ${args.join(" ")} did not end by itself`);
  const [stdout, stderr] = [run.stdout, run.stderr].map((bytes) => String(bytes ?? ""));
  return { status: run.status, stdout, stderr, bytes: run.stdout };
}

/** Starts the command, and returns its process. */
export function startTracemill(args, options = {}) {
  const settings = { timeout: HANG_MS, killSignal: "SIGKILL", ...options };
  return spawn(process.execPath, [COMMAND, ...args], settings);
}

/** Converts one or more files, which must succeed. Returns the output's `bytes`, and `stderr`. */
export function convert(inputs, format, args = []) {
  const output = join(tempFolder(), "output");
  const { status, stderr } = tracemill(
    ["convert", inputs, args, "--to", format, "-o", output].flat(),
  );
  assert.equal(status, 0, stderr);
  return { bytes: readFileSync(output), stderr, path: output };
}

let allFolders;

/** A new folder that is removed when the tests end. `files` maps relative paths to their content. */
export function tempFolder(files = {}) {
  if (!allFolders) {
    allFolders = mkdtempSync(join(tmpdir(), "tracemill-test-"));
    process.on("exit", () => rmSync(allFolders, { recursive: true, force: true }));
  }
  const folder = mkdtempSync(join(allFolders, "case-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
