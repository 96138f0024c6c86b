// What lets set-up be interrupted, shared and trusted.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { verified } from "../../scripts/setup/download.mjs";
import { step } from "../../scripts/setup/step.mjs";
import { tempFolder } from "./support/command.mjs";

/** Runs a step, and says whether it did its work. */
async function hasRun(folder) {
  let ran = false;
  await step(folder, "Filling", () => {
    mkdirSync(folder, { recursive: true });
    ran = true;
  });
  return ran;
}

/** A program that runs a step on `folder`, with this as its work. */
function stepProgram(folder, work) {
  const module = new URL("../../scripts/setup/step.mjs", import.meta.url);
  const source = `
    import { mkdirSync } from "node:fs";
    import { step } from ${JSON.stringify(module)};
    await step(process.argv[1], "Filling", async () => { mkdirSync(process.argv[1]); ${work} });`;
  return ["--input-type=module", "--eval", source, folder];
}

test("a step that has failed runs again, and one that is done is skipped", async () => {
  const folder = join(tempFolder(), "step");
  await assert.rejects(step(folder, "Filling", assert.fail));
  assert.equal(await hasRun(folder), true);
  assert.equal(await hasRun(folder), false);
});

test("a step whose process was killed runs again", async () => {
  const folder = join(tempFolder(), "step");
  spawnSync(process.execPath, stepProgram(folder, 'process.kill(process.pid, "SIGKILL")'));
  assert.ok(existsSync(`${folder}.lock`));
  assert.equal(await hasRun(folder), true);
});

test("a second checkout waits for the first, and does not repeat its work", async () => {
  const folder = join(tempFolder(), "step");
  const work = "await new Promise((resolve) => setTimeout(resolve, 300))";
  const first = spawn(process.execPath, stepProgram(folder, work));
  while (first.exitCode === null && !existsSync(folder)) await sleep(5);
  assert.equal(await hasRun(folder), false);
});

test("a download with another hash is refused", () => {
  const ofAbc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  assert.equal(String(verified(Buffer.from("abc"), ofAbc, "file")), "abc");
  assert.throws(() => verified(Buffer.from("abd"), ofAbc, "file"), /file has SHA-256 \w{64}, not/);
});
