// A name from a recording can neither forge a line or record, nor act on a terminal.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { convert, tempFolder, tracemill } from "./support/command.mjs";
import { callPacket, methodPacket, packetTrace, threadPacket } from "./support/made_art.mjs";
import { perfData } from "./support/made_perf.mjs";

const HOSTILE = Buffer.concat([
  Buffer.from('x\nforged 9\r\nE|7;y"\\</script>\0\x1b]0;title\x07\u009b2J\u2028\u202e'),
  Buffer.from([0xff, 0xc3, 0x7a]),
]);
const CONTROLS = /[^\P{Cc}\n\t]|[\u2028\u202e]/u;

function traceNamed(name) {
  const method = methodPacket(Buffer.concat([name, Buffer.from("\tm\t()V\tF.java")]));
  return join(
    tempFolder({ trace: packetTrace([threadPacket(7, name), method, callPacket(7)]) }),
    "trace",
  );
}

const [hostile, plain] = [HOSTILE, Buffer.from("plain 9")].map(traceNamed);

function expectInert(bytes) {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  assert.doesNotMatch(text, CONTROLS);
  assert.match(text, /forged/);
  assert.doesNotMatch(text, /^forged/m);
  return text;
}

function expectSameShape(make, separators) {
  const shape = (text) => text.match(separators).join("");
  assert.equal(shape(expectInert(make(hostile))), shape(String(make(plain))));
}

test("folded stacks keep their lines and frames", () => {
  expectSameShape((path) => convert(path, "folded", ["--tagroot", "thread_comm"]).bytes, /[\n;]/g);
});

test("systrace keeps its lines, and a thread's name cannot pass for an event", () => {
  expectSameShape((path) => convert(path, "systrace").bytes, /\n/g);
  const forger = traceNamed(Buffer.from("x-1 (1) [000] .... 0.5: sched_wakeup: pid=1"));
  const events = String(convert(forger, "systrace").bytes).matchAll(/^[^#].*? \d+\.\d+: (\w+): /gm);
  assert.deepEqual(
    [...events].map(([, name]) => name),
    Array(2).fill("tracing_mark_write"),
  );
});

test("top keeps its rows", () => {
  expectSameShape((path) => tracemill(["top", path]).bytes, /\n/g);
});

test("the dump of a pprof keeps its lines", () => {
  expectSameShape((path) => tracemill(["dump", convert(path, "pprof").path]).bytes, /\n/g);
});

function sampledInHostileBinary() {
  const path = Buffer.from(
    `/lib/${HOSTILE.toString("latin1").replace("\0", "").replace("/", "")}`,
    "latin1",
  );
  const recording = perfData({ maps: [{ start: 4096, size: 4096, path }], samples: [[5000]] });
  return join(tempFolder({ recording }), "recording");
}

test("gecko stays JSON", () => {
  const { bytes } = convert(sampledInHostileBinary(), "gecko");
  const { threads } = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  assert.equal(threads[0].stringTable.length, 1);
  assert.match(threads[0].stringTable[0], /x\sforged/);
});

test("info and the warnings show a binary's path as text", () => {
  const input = sampledInHostileBinary();
  const { bytes, stderr } = tracemill(["info", input]);
  expectInert(Buffer.concat([bytes, Buffer.from(stderr)]));
  const { binaries } = JSON.parse(expectInert(tracemill(["info", input, "--json"]).bytes));
  assert.match(binaries[0].path, /forged/);
});

test("an error shows the file's name as text", () => {
  const name = "x\nforged\x1b[2J";
  expectInert(Buffer.from(tracemill(["info", join(tempFolder({ [name]: "text" }), name)]).stderr));
});
