// Each limit of docs/limits.md, passed in the wasm build under a cap on memory and time.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { COMMAND, tempFolder } from "./support/command.mjs";
import { zipOf, zstdOf } from "./support/made_archives.mjs";
import { callPacket, classicTrace, packetTrace, threadPacket } from "./support/made_art.mjs";

const MEMORY_CAP = "--wasm-max-mem-pages=4096"; // 256 MiB
const TIME_CAP_MS = 30_000;

const METHOD = ["A", "a", "()V"];
const TRACE = classicTrace([METHOD], [0, ~0]);

/** Converts `input`, with `symbols` as the one symbol file if it is given. */
function capped(input, { symbols, name = "symbols", to = "folded", flags = [] } = {}) {
  const cwd = tempFolder({ input, ...(symbols && { [name]: symbols }) });
  const args = ["convert", "input", "--to", to, "-o", "output", ...flags];
  if (symbols) args.push("--symbols", name);
  const settings = { cwd, timeout: TIME_CAP_MS, killSignal: "SIGKILL", encoding: "utf8" };
  const { status, signal, stderr } = spawnSync(
    process.execPath,
    [MEMORY_CAP, COMMAND, ...args],
    settings,
  );
  assert.equal(signal, null, "it did not end in time");
  return { status, stderr, output: () => readFileSync(join(cwd, "output"), "utf8") };
}

function expectRefusal(message, ...args) {
  const { status, stderr } = capped(...args);
  assert.match(stderr, message);
  assert.equal(status, 1);
}

/** Returns the output. */
function expectWarning(message, ...args) {
  const { status, stderr, output } = capped(...args);
  assert.match(stderr, message);
  assert.equal(status, 0, stderr);
  return output();
}

function nested(levels, wrap, content) {
  return levels === 0 ? content : wrap(nested(levels - 1, wrap, content));
}

test("decompression ratio", () => {
  expectRefusal(/limit of 2000 times its size/, zstdOf(TRACE, 100_000));
});

test("decompression ratio, for the members of an archive together", () => {
  expectRefusal(/limit of 2000 times its size/, zipOf("a", zstdOf(TRACE, 60), 2000));
});

test("compression window", () => {
  expectRefusal(/window over the limit of 128 MiB/, zstdOf(TRACE, 1, 28));
});

test("layers of compression", () => {
  expectRefusal(/limit of 8 times/, nested(9, gzipSync, TRACE));
});

test("archive members", () => {
  expectRefusal(/limit of 500000 members/, zipOf("a", TRACE, 1, 500_001));
});

test("archive members, for the archives within one together", () => {
  const symbols = zipOf("a.zip", zipOf("a.class", "", 60_000), 10);
  expectWarning(/500000 members in all/, TRACE, { symbols });
});

test("archive nesting", () => {
  const symbols = nested(5, (inner) => zipOf("a.zip", inner), "A -> a:\n");
  expectWarning(/limit of 4 archives/, TRACE, { symbols });
});

test("archives that multiply at each level", () => {
  const symbols = nested(4, (inner) => zipOf("a.zip", inner, 1000), "text");
  expectWarning(/limit of 10000 archives/, TRACE, { symbols });
});

test("ART: open calls", () => {
  expectRefusal(/limit of 1000000 open calls/, classicTrace([METHOD], Array(1_000_001).fill(0)));
});

test("ART: threads", () => {
  const tids = Array.from({ length: 200_001 }, (_, index) => index + 1);
  expectRefusal(/limit of 200000 threads/, packetTrace(tids.map(callPacket)));
  expectRefusal(/limit of 200000 threads/, packetTrace(tids.map((tid) => threadPacket(tid, ""))));
});

test("ART: methods", () => {
  const ids = Array.from({ length: 2_000_001 }, (_, index) => index.toString(16));
  expectRefusal(/limit of 2000000 methods/, `*version\n3\n*methods\n${ids.join("\t\t\n")}\t\t\n`);
});

test("ART: a line of its tables", () => {
  expectRefusal(
    /limit of 1048576 bytes in a line/,
    classicTrace([["A".repeat(2 ** 20), "a"]], [0]),
  );
});

test("name size", () => {
  const { output } = capped(classicTrace([["é".repeat(40_000), "a"]], [0, ~0]));
  assert.equal(output(), `${"é".repeat(32_768)} 10000\n`);
});

test("depth of a timeline and of a call path", () => {
  const trace = classicTrace([METHOD], Array(50_000).fill(0));
  expectWarning(/512/, trace, { to: "fxt" });
  const lines = expectWarning(/4,?096/, trace)
    .trimEnd()
    .split("\n");
  assert.equal(lines.at(-1).split(";").length, 4096);
  assert.match(lines.at(-1), /\[truncated\]/);
  const total = lines.reduce((sum, line) => sum + Number(line.split(" ")[1]), 0);
  assert.equal(total, 49_999 * 10_000);
});
