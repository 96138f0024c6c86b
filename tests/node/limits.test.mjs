// Each limit of docs/limits.md, passed in the wasm build under a cap on memory and time.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { COMMAND, fixture, tempFolder } from "./support/command.mjs";
import { assemble, call, work } from "./support/etm/program.mjs";
import { etmRecording, runThreads } from "./support/etm/recording.mjs";
import { joined, u8, u32, u64, zeros } from "./support/fields.mjs";
import { zipOf, zstdOf } from "./support/made_archives.mjs";
import { callPacket, classicTrace, packetTrace, threadPacket } from "./support/made_art.mjs";
import { asHongMengPages, asText } from "./support/made_hitrace.mjs";
import { perfData, record } from "./support/made_perf.mjs";

const MEMORY_CAP_MIB = 256;
const TIME_CAP_MS = 30_000;

const METHOD = ["A", "a", "()V"];
const TRACE = classicTrace([METHOD], [0, ~0]);

/**
 * Converts `input`. `symbols` is the one symbol file, or the file of another `flag`. With `size`, the
 * last of these files is filled up with zeros, which take no room on disk.
 */
function capped(input, options = {}) {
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

const [SPLIT, COMPRESSED] = [32772, 81];
const sampled = (more) => perfData({ samples: [[4096]], more });

test("perf.data: record size", () => {
  const part = record(SPLIT, 0, zeros(65_000));
  expectWarning(/record over the limit of 64 MiB/, sampled(Array(1040).fill(part)), {
    mebibytes: 384,
  });
});

test("perf.data: ratio of compressed records", () => {
  // Bytes of 8 make records of an unknown type, each 0x808 long.
  const frame = zstdOf(zeros(0), 2000, 17, 8);
  expectWarning(/limit of 5,000 times/, sampled([record(COMPRESSED, 0, frame)]));
});

function frameNamed(name) {
  const recording = perfData({
    samples: [[4096]],
    maps: [{ start: 4096, size: 64, path: "//anon" }],
  });
  const { output } = capped(recording, { symbols: `1000 10 ${name}\n`, name: "perf-7.map" });
  return output().replace(/ \d+\n$/, "");
}

test("demangling: a name past a limit stays mangled", () => {
  // Each type is a pair of the one before it, so the text doubles with each.
  const doubling = (count) => {
    const before = (index) => `S${index.toString(36).toUpperCase()}_`;
    const types = Array.from({ length: count }, (_, at) => `S_I${before(at).repeat(2)}E`);
    return `_Z1f1pIiiE${types.join("")}`;
  };
  const pointers = (count) => `_Z1f${"P".repeat(count)}i`;
  const parameters = (count) => `_Z1f${"i".repeat(count)}`;
  const rustSlices = (count) => `_RINvC1a1f${"S".repeat(count)}hE`;
  assert.equal(frameNamed(doubling(1)), "f(p<int, int>, p<p<int, int>, p<int, int>>)");
  assert.equal(frameNamed(pointers(2)), "f(int**)");
  assert.equal(frameNamed(rustSlices(2)), "a::f::<[[u8]]>");
  for (const name of [doubling(35), pointers(16_000), parameters(17_000), rustSlices(16_000)]) {
    assert.ok(frameNamed(name) === name, name.slice(0, 20));
  }
});

test("ETM: instructions walked for one atom", () => {
  const functions = { main: [work(1), call("long"), work(1)], long: [work(70_000)] };
  const image = assemble({ path: "/program", start: 0x4001_1000n, functions });
  const { bytes } = etmRecording([image], runThreads([image], ["main"], { interruptChance: 0 }));
  expectWarning(/limit of 65,536 instructions/, bytes, { symbols: image.file, to: "autofdo" });
});

const THREAD = { tid: 7, tgid: 7, name: "main" };
const eventOf = (kind, values, time = 1000) => ({ time, cpu: 0, thread: THREAD, kind, values });

/** A raw trace of one event, whose field `irq` is 5. */
function printedBy(format) {
  const raw = asHongMengPages([eventOf("irqExit", [5, 1])]).toString("latin1");
  const edited = raw.replace(/"irq=%d ret=.*/, () => format);
  const bytes = Buffer.from(edited, "latin1");
  bytes.writeUInt32LE(bytes.readUInt32LE(16) + edited.length - raw.length, 16);
  return capped(bytes, { to: "systrace" });
}

test("print fmt: nesting, width, instructions and size", () => {
  const formats = {
    nesting: (count) => `"<%d>", ${"(".repeat(count)}REC->irq${")".repeat(count)}`,
    negations: (count) => `"<%d>", ${"- ".repeat(2 * count)}REC->irq`,
    choices: (count) => `"<%d>", ${"!REC->irq ? 0 : ".repeat(count)}REC->irq`,
    width: (count) => `"<%${count}d>", REC->irq`,
    instructions: (count) => `"<%d>", REC->irq${" | REC->irq".repeat(count)}`,
    size: (count) => `"<%d>", ${" ".repeat(30 * count)}REC->irq`,
  };
  for (const [name, format] of Object.entries(formats)) {
    assert.match(printedBy(format(1)).output(), /: <5>$/m, name);
    const { stderr, output } = printedBy(format(10_000));
    assert.match(stderr, /past a limit/, name);
    assert.match(output(), /: irq=5 ret=1$/m, name);
  }
});

test("hitrace: an event's text", () => {
  const { stderr } = printedBy(`"${"%1000d".repeat(20)}"${", REC->irq".repeat(20)}`);
  assert.match(stderr, /cut to 16,384 bytes/);
  const line = asText([eventOf("mark", [0, `B|7|${"a".repeat(5_000_000)}`])]);
  assert.ok(expectWarning(/cut to 65,000 bytes/, line, { to: "systrace" }).length < 70_000);
});

test("hitrace: nested marks", () => {
  const begins = Array.from({ length: 70_000 }, (_, at) =>
    eventOf("mark", [0, "B|7|a"], 1000 * at),
  );
  expectWarning(/more than 65,536 deep/, asText(begins), { to: "fxt" });
});

test("hitrace: tables", () => {
  const table = [u32(2, 65 << 20), Buffer.alloc(65 << 20, "1 a\n")];
  const raw = joined(asHongMengPages([eventOf("irqExit", [5, 1])]), table);
  expectWarning(/pass 64 MB/, raw, { to: "systrace" });
});

test("pprof: sample types", () => {
  const types = Buffer.alloc(6 * 256, u8(0x0a, 4, 0x08, 1, 0x10, 1));
  const profile = joined(readFileSync(fixture("pprof", "calls.pb")), types);
  expectRefusal(/sample types, and the limit is 256/, profile);
});

test("pprof: an entry", () => {
  const entry = [u8(0x32, 0x81, 0x80, 0x80, 0x08), Buffer.alloc((16 << 20) + 1, "a")];
  expectWarning(/limit of 16 MiB/, joined(readFileSync(fixture("pprof", "calls.pb")), entry));
});

test("branch list: a compressed message", () => {
  const frame = zstdOf(zeros(0), 900);
  const list = readFileSync(fixture("etm", "threads-zstd.branch-list.data"));
  const bomb = joined(list, u32(frame.length), frame);
  expectWarning(/2,000 times/, bomb, { to: "branch-list" });
});

test("a filter file", () => {
  const filter = gzipSync(Buffer.alloc(65 << 20, "\n"));
  expectRefusal(/limit of 64 MiB/, TRACE, { symbols: filter, flag: "--filter-file" });
});

const GIB = 2 ** 30;

/** A fixture with the fields at some offsets replaced. */
function edited(path, edits) {
  const bytes = readFileSync(fixture(path));
  for (const [at, field] of edits(bytes)) field.copy(bytes, at);
  return bytes;
}

test("branch list: a message", () => {
  const list = readFileSync(fixture("etm", "kernel-old.branch-list.data"));
  expectRefusal(/limit of 1 GiB/, list, { to: "branch-list", size: GIB + 1 });
});

test("perf.data: a feature section", () => {
  const recording = sampled([]);
  u64(GIB).copy(recording, recording.length - 20);
  expectWarning(/limit of 512 MiB/, recording, { size: 2 * GIB });
});

test("simpleperf report: an entry", () => {
  const report = edited("perf/report.trace", (bytes) => [[bytes.length - 4, u32(65 << 20)]]);
  expectWarning(/limit of 64 MiB/, report, { size: GIB });
});

test("OHOSPROF: a message", () => {
  const length = (bytes) => [[8, u64(bytes.length + 4 + GIB)]];
  const trace = joined(edited("hitrace/frame.htrace", length), u32(GIB));
  expectWarning(/more than 64 MB/, trace, { size: trace.length + GIB });
});

test("ELF: the number of sections, and the size of one", () => {
  const recording = perfData({
    samples: [[4096]],
    maps: [{ start: 4096, size: 64, path: "/a.so" }],
  });
  const expect = (message, edits) => {
    const sizeField = (bytes) => (index) => bytes.readUint32LE(40) + 64 * index + 32;
    const symbols = edited("symbols/libmill-x86_64.so", (bytes) => edits(sizeField(bytes), bytes));
    expectWarning(message, recording, { symbols, name: "a.so", size: 2 * GIB });
  };
  expect(/limit of 1048576 sections/, (sizeOf) => [
    [60, u8(0, 0)],
    [sizeOf(0), u64(2 ** 20 + 1)],
  ]);
  expect(/limit of 1024 MiB/, (sizeOf, bytes) => [[sizeOf(bytes.readUint16LE(62)), u64(GIB + 1)]]);
});

test("a symbol file that is read whole", () => {
  expectWarning(/limit of 1024 MiB/, TRACE, { symbols: "A -> a:\n", size: GIB + 1 });
});
