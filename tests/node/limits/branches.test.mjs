import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fixture } from "../support/command.mjs";
import { assemble, call, work } from "../support/etm/program.mjs";
import { etmRecording, runThreads } from "../support/etm/recording.mjs";
import { joined, u8, u32, u64, zeros } from "../support/fields.mjs";
import { zstdOf, zstdRepeating } from "../support/made_archives.mjs";
import { record } from "../support/made_perf.mjs";
import { capped, expectRefusal, expectWarning, GIB } from "./capped.mjs";

const [AUX, AUXTRACE, COMPRESSED] = [11, 71, 81];

const imageOf = (functions) => assemble({ path: "/program", start: 0x4001_1000n, functions });

/** A recording of `main` in `image`, and then of the records `more`. */
function recordingOf(image, more = []) {
  const threads = runThreads([image], ["main"], { interruptChance: 0 });
  return etmRecording([image], threads, { more }).bytes;
}

test("ETM: instructions walked for one atom", () => {
  const image = imageOf({ main: [work(1), call("long"), work(1)], long: [work(70_000)] });
  const options = { symbols: image.file, to: "autofdo" };
  expectWarning(/limit of 65,536 instructions/, recordingOf(image), options);
});

const SHORT = imageOf({ main: [work(1), call("leaf"), work(1)], leaf: [work(1)] });
const WITH_SHORT = { symbols: SHORT.file, to: "autofdo" };

test("ETM: AUX blocks", () => {
  const block = record(AUX, 0, u64(0, 16, 0), zeros(24));
  const records = Array(16).fill(record(COMPRESSED, 0, zstdRepeating(zeros(0), block, 1_000_000)));
  const options = { ...WITH_SHORT, mebibytes: 1280 };
  expectRefusal(/limit of 16,000,000 blocks/, recordingOf(SHORT, records), options);
});

test("ETM: a compressed AUX payload", () => {
  const expectLeftOut = (payload, mebibytes) => {
    const more = [
      record(AUX, 0, u64(GIB, 16, 0), zeros(24)),
      joined(record(AUXTRACE, 0, u64(payload.length, GIB, 0), zeros(16)), payload),
    ];
    const message = /limit of 256 MiB or 2,000 times/;
    expectWarning(message, recordingOf(SHORT, more), { ...WITH_SHORT, mebibytes });
  };
  const frame = zstdOf(zeros(0), 257);
  expectLeftOut(frame);
  // With padding, it is within the ratio.
  expectLeftOut(joined(frame, zeros(140_000)), 640);
});

test("ETM: open calls", () => {
  const image = imageOf({ main: [call("main")] });
  const first = { image, at: 0 };
  const steps = Array(1_000_100).fill({ first, count: 1, next: first, op: "bl", isTaken: true });
  const { bytes } = etmRecording([image], [{ tid: 4242, name: "main", steps }], { raw: true });
  expectWarning(/limit of 1,000,000 open calls/, bytes, { symbols: image.file, to: "fxt" });
});

test("branch list: a message", () => {
  const list = readFileSync(fixture("etm", "kernel-old.branch-list.data"));
  expectRefusal(/limit of 1 GiB/, list, { to: "branch-list", size: GIB + 1 });
});

test("branch list: a compressed message", () => {
  const frame = zstdOf(zeros(0), 900);
  const list = readFileSync(fixture("etm", "threads-zstd.branch-list.data"));
  const bomb = joined(list, u32(frame.length), frame);
  expectWarning(/2,000 times/, bomb, { to: "branch-list" });
});

const varint = (value) => (value < 128 ? [u8(value)] : [u8(value | 128), ...varint(value >>> 7)]);

function field(number, ...parts) {
  const body = joined(parts);
  return joined(u8((number << 3) | 2), varint(body.length), body);
}

test("branch list: branches in one sequence", () => {
  const list = readFileSync(fixture("etm", "kernel-old.branch-list.data"));
  const count = 2 ** 26 + 8;
  const outcomes = field(2, field(1, zeros(count / 8)), u8(0x10), varint(count), u8(0x18, 1));
  const longer = joined(list, field(2, field(1, "/program"), field(3, outcomes)));
  expectWarning(/limit of 67,108,864 branches/, longer, { to: "branch-list" });
});

test("branch list: an LBR message far larger than the memory", () => {
  const jump = field(3, u8(0x08, 1, 0x10, 1, 0x18, 0x20, 0x20, 0x10));
  const sample = field(1, u8(0x08, 1, 0x10, 0x10), Array(32).fill(jump));
  const samples = Buffer.alloc(400_000 * sample.length, sample);
  const list = joined(
    field(1, "simpleperf:EtmBranchList"),
    field(3, samples, field(2, field(1, "/a"))),
  );
  const { status, stderr, output } = capped(list, { to: "branch-list", mebibytes: 96 });
  assert.equal(status, 0, stderr);
  assert.equal(output().split(String(sample)).length - 1, 400_000);
});
