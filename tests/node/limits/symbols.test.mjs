import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tempFolder } from "../support/command.mjs";
import { u8, u64 } from "../support/fields.mjs";
import { perfData } from "../support/made_perf.mjs";
import { build, functionsOf, LIBRARY, mapOf } from "../symbols/binaries.mjs";
import { edited, expectWarning, GIB, TRACE } from "./capped.mjs";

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

test("inlined frames at one address", () => {
  const inlined = (name, body) =>
    `__attribute__((always_inline)) static void ${name}() { ${body}; }`;
  const levels = Array.from({ length: 520 }, (_, at) => inlined(`f${at + 1}`, `f${at}()`));
  const source = [inlined("f0", 'asm("nop")'), ...levels, "void outer() { f520(); }"].join("\n");
  const library = build(
    join(tempFolder({ "deep.c": source }), "deep.c"),
    "x86_64",
    `${LIBRARY} -g`,
  );
  const [{ start }] = functionsOf(library);
  const recording = perfData({ maps: [mapOf(library)], samples: [[start]] });
  const output = expectWarning(/limit of 512/, recording, { symbols: readFileSync(library) });
  assert.equal(output.split(";").length, 1 + 512);
});
