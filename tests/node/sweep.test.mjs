// No damage to a fixture may trap, hang or exhaust the wasm build, where size_t has 32 bits.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, ROOT } from "./support/command.mjs";

const MEMORY_CAP = "--wasm-max-mem-pages=4096"; // 256 MiB
const HANG_MS = 600_000;

// The seeds in fuzz are no files of their own.
for (const folder of readdirSync(fixture()).filter((name) => !/^fuzz$|\./.test(name))) {
  test(`damaged fixtures of ${folder} end in a result or a clear error`, () => {
    const args = [MEMORY_CAP, join(ROOT, "tests", "fuzz", "sweep.mjs"), folder];
    const settings = { timeout: HANG_MS, killSignal: "SIGKILL", maxBuffer: 1 << 28 };
    const run = spawnSync(process.execPath, args, settings);
    assert.equal(run.status, 0, String(run.stderr).slice(-2000));
    const { swept, faults } = JSON.parse(run.stdout);
    assert.deepEqual(faults, []);
    assert.notEqual(swept.length, 0);
  });
}
