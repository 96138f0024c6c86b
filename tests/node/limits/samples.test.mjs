import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fixture } from "../support/command.mjs";
import { joined, u8, u32, u64, zeros } from "../support/fields.mjs";
import { zstdOf } from "../support/made_archives.mjs";
import { perfData, record } from "../support/made_perf.mjs";
import { edited, expectRefusal, expectWarning, GIB } from "./capped.mjs";

const [FORK, MMAP, COMPRESSED, SPLIT] = [7, 1, 81, 32772];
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

test("perf.data: a feature section", () => {
  const recording = sampled([]);
  u64(GIB).copy(recording, recording.length - 20);
  expectWarning(/limit of 512 MiB/, recording, { size: 2 * GIB });
});

/** A recording whose one event is listed `count` times, each time with these ids. */
function withEvents(count, ids) {
  const recording = sampled([]);
  const event = recording.subarray(104, 104 + recording.readUint32LE(16));
  u64(recording.length, ids.length).copy(event, event.length - 16);
  u64(recording.length + ids.length, count * event.length).copy(recording, 24);
  return joined(recording, ids, Buffer.alloc(count * event.length, event));
}

test("perf.data: events, and their ids", () => {
  expectWarning(/limit of 65,536/, withEvents(65_537, zeros(0)));
  const ids = new Uint32Array(2 * (2 ** 22 + 1)).map((_, at) => (at % 2 ? 0 : at + 1));
  expectWarning(/4,194,304 ids/, withEvents(1, Buffer.from(ids.buffer)));
});

test("perf.data: maps", () => {
  const map = (pid, at) => record(MMAP, 2, u32(pid, pid), u64(at << 12, 4096, 0), "/a.so\0\0\0");
  const own = Array.from({ length: 4000 }, (_, at) => map(7, at + 1));
  // A child that maps anything gets a copy of its parent's maps.
  const children = Array.from({ length: 2000 }, (_, at) => 100 + at).map((pid) =>
    joined(record(FORK, 0, u32(pid, 7, pid, 7), u64(0)), map(pid, 5000)),
  );
  expectWarning(/limit of 8,000,000/, sampled([...own, ...children]), { mebibytes: 384 });
});

test("perf.data: frames unwound from a recorded stack", () => {
  const [code, top] = [4100, 0x7000_0000];
  const [framePointer, stackPointer, pc] = [6, 7, 8];
  const registers = Array(24)
    .fill(0)
    .with(framePointer, top)
    .with(stackPointer, top)
    .with(pc, code);
  const stack = joined(Array.from({ length: 600 }, (_, at) => u64(top + 16 * (at + 1), code)));
  const maps = [{ start: 4096, size: 64, path: "//anon" }];
  const recording = perfData({ maps, samples: [[code]], unwinds: [{ registers, stack }] });
  assert.equal(expectWarning(/limit of 512 frames/, recording).split(";").length, 512);
});

test("simpleperf report: an entry", () => {
  const report = edited("perf/report.trace", (bytes) => [[bytes.length - 4, u32(65 << 20)]]);
  expectWarning(/limit of 64 MiB/, report, { size: GIB });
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
