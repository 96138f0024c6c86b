import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./paths.mjs";

/** A failure whose message says all there is to say: it is shown without a stack. */
export class Failure extends Error {}

/** Progress goes to standard error, since `npm pack --json` owns standard output.
 * @param {string} text */
export function say(text) {
  console.error(`== ${text}`);
}

/**
 * Runs a program in the checkout, and throws if it fails.
 * @param {string} program
 * @param {readonly string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options) {
  const result = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", ...options });
  if (result.status !== 0) {
    const cause = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
    throw new Failure(`${result.stdout ?? ""}${result.stderr ?? ""}${program} failed (${cause})`);
  }
  return String(result.stdout ?? "").trim();
}

/** Like `run`, but returns the output, which is otherwise shown only on failure.
 * @type {typeof run} */
export function capture(program, args, options) {
  return run(program, args, { stdio: ["ignore", "pipe", "pipe"], maxBuffer: 1 << 28, ...options });
}

/** The path of the first of these programs that is on PATH.
 * @param {...string} names */
export function which(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Runs the body of a script, and turns a `Failure` or a wrong flag into a message and exit code 1.
 * @param {() => Promise<void>} body */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    if (!(error instanceof Failure || code?.startsWith("ERR_PARSE_ARGS"))) throw error;
    console.error(message);
    process.exitCode = 1;
  }
}
