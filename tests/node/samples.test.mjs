import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { convert, fixture, tempFolder, tracemill } from "./support/command.mjs";
import { joined, u64, zeros } from "./support/fields.mjs";

const SYMBOLS = ["--symbols", fixture("perf", "symbols")];
const COUNTED = ["--measure", "cpu-clock:u_samples"];

const lines = (text) => String(text).trim().split("\n");
const total = (rows) => rows.reduce((sum, row) => sum + Number(row.split(" ").at(-1)), 0);
const perfsTotal = (name) => total(lines(readFileSync(fixture("perf", `${name}.folded`))));

test("unwinding reaches the start of every thread", () => {
  const run = convert(fixture("perf", "dwarf-zstd.data"), "folded", [...SYMBOLS, ...COUNTED]);
  const stacks = lines(run.bytes);
  assert.equal(run.stderr, "");
  assert.equal(total(stacks), perfsTotal("dwarf-zstd"));
  for (const stack of stacks) assert.match(stack, /^(_start;main|start_thread);lantern::/);
});

test("a pipe converts from standard input", () => {
  const input = readFileSync(fixture("perf", "pipe.data"));
  const run = tracemill(["convert", "-", "--to", "folded", "-o", "-", ...COUNTED], { input });
  assert.equal(total(lines(run.stdout)), perfsTotal("pipe"));
});

test("the folder of `perf record --threads` is one recording", () => {
  const whole = fixture("perf", "lantern.data");
  const file = readFileSync(whole);
  const word = (at) => Number(file.readBigUInt64LE(at));
  const [begin, end] = [word(40), word(40) + word(48)];
  const parts = [[], []];
  for (let [at, count] = [begin, 0]; at < end; at += file.readUInt16LE(at + 6)) {
    const isRound = file.readUInt32LE(at) === 68;
    if (!isRound) parts[count++ % 2].push(file.subarray(at, at + file.readUInt16LE(at + 6)));
  }
  // A head with no records, and one feature: the version of the folder's layout.
  const head = joined(file.subarray(0, 48), zeros(24), u64(1 << 24, 0, 0, 0));
  const folder = tempFolder({
    data: joined(head, file.subarray(head.length, begin), u64(begin + 16, 8, 1)),
    "data.0": Buffer.concat(parts[0]),
    "data.1": Buffer.alloc(0),
    "data.2": Buffer.concat(parts[1]),
  });
  const [found, expected] = [folder, whole].map((input) => convert(input, "folded", SYMBOLS));
  assert.deepEqual(lines(found.bytes), lines(expected.bytes));
});

test("recordings merge", () => {
  const inputs = ["pipe.data", "dwarf-zstd.data"].map((name) => fixture("perf", name));
  const { bytes } = convert(inputs, "folded", [...SYMBOLS, ...COUNTED]);
  assert.equal(total(lines(bytes)), perfsTotal("pipe") + perfsTotal("dwarf-zstd"));
});

test("kernel addresses keep all 64 bits", () => {
  const kallsyms = ["--kallsyms", fixture("perf", "symbols", "kallsyms")];
  const { bytes } = convert(fixture("perf", "kernel.data"), "folded", kallsyms);
  assert.equal(String(bytes), "enter_kernel;read_file;gadget_read;copy_pages 1000\n");
});

test("info says which binary is missing, and what that costs", () => {
  const { stdout } = tracemill(["info", fixture("perf", "dwarf-zstd.data")]);
  assert.match(stdout, /100\.0% +missing +\/opt\/lantern\/lantern/);
  assert.match(stdout, new RegExp(`${perfsTotal("dwarf-zstd")} stacks stop short`));
});

test("a filter file and a mapping apply to an Android recording", () => {
  const flags = [
    ["--filter-file", fixture("perf", "simpleperf.filter")],
    ["--proguard-mapping-file", fixture("perf", "symbols", "mapping.txt")],
  ];
  const { bytes } = convert(fixture("perf", "simpleperf.data"), "folded", flags.flat());
  assert.equal(
    String(bytes),
    "start;larder.Shelf.run;larder.Shelf.restock;Object_wait;wait(int) 1000\n",
  );
});
