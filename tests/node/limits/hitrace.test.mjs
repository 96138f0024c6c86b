import assert from "node:assert/strict";
import { test } from "node:test";
import { joined, u32, u64 } from "../support/fields.mjs";
import { asHongMengPages, asProfilerFile, asText } from "../support/made_hitrace.mjs";
import { capped, edited, expectWarning, GIB } from "./capped.mjs";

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

test("hitrace: async slices open at once", () => {
  const line = (letter) => (_, at) => `a-7 [0] 1.0: print: ${letter}|7|a|${at}\n`;
  const marks = [..."SF"].flatMap((letter) => Array.from({ length: 250_010 }, line(letter)));
  const { status, stderr } = capped(marks.join(""), { to: "fxt" });
  assert.equal(status, 0);
  assert.match(stderr, /250,000 others were open \(10\)/);
  assert.doesNotMatch(stderr, /have no/);
});

test("OHOSPROF: batches that overlap", () => {
  const backwards = Array.from({ length: 3000 }, (_, at) => eventOf("irqExit", [5, 1], 3000 - at));
  expectWarning(/more than 1,024 batches/, asProfilerFile(backwards), { to: "systrace" });
});

test("hitrace: tables", () => {
  const table = [u32(2, 65 << 20), Buffer.alloc(65 << 20, "1 a\n")];
  const raw = joined(asHongMengPages([eventOf("irqExit", [5, 1])]), table);
  expectWarning(/pass 64 MB/, raw, { to: "systrace" });
});

test("OHOSPROF: a message", () => {
  const length = (bytes) => [[8, u64(bytes.length + 4 + GIB)]];
  const trace = joined(edited("hitrace/frame.htrace", length), u32(GIB));
  expectWarning(/more than 64 MB/, trace, { size: trace.length + GIB });
});
