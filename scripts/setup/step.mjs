import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { say } from "../lib/run.mjs";

const LOCK_POLL_MS = 500;

/**
 * Fills a folder of the cache, once. An interrupted step runs again, and finds what it left.
 * A second checkout that wants the same folder waits for the first.
 * @param {string} folder
 * @param {string} doing What the user is told.
 * @param {() => unknown} fill
 */
export async function step(folder, doing, fill) {
  const stamp = join(folder, ".complete");
  if (existsSync(stamp)) return folder;
  const lock = `${folder}.lock`;
  await acquire(lock, doing);
  try {
    if (!existsSync(stamp)) {
      say(doing);
      await fill();
      writeFileSync(stamp, "");
    }
  } finally {
    rmSync(lock, { force: true });
  }
  return folder;
}

/** @param {string} lock
 * @param {string} doing */
async function acquire(lock, doing) {
  mkdirSync(dirname(lock), { recursive: true });
  for (let tries = 0; !tryAcquire(lock); tries++) {
    if (tries === 1) say(`Waiting for the process named in ${lock}: ${doing}`);
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    else await sleep(LOCK_POLL_MS);
  }
}

/** A hard link appears with its content or not at all, so a lock always names its holder.
 * @param {string} lock */
function tryAcquire(lock) {
  const claim = `${lock}.${process.pid}`;
  writeFileSync(claim, String(process.pid));
  try {
    linkSync(claim, lock);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(claim);
  }
}

/** @param {string} lock */
function isAbandoned(lock) {
  try {
    const holder = Number(readFileSync(lock, "utf8"));
    process.kill(holder, 0); // Signal 0 only asks whether the process exists.
    return holder === process.pid;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/** @param {unknown} error */
function codeOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code;
}
