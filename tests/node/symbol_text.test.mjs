// Symbol files of text give the same result however they were saved.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { convert, tempFolder } from "./support/command.mjs";
import { classicTrace } from "./support/made_art.mjs";
import { perfData } from "./support/made_perf.mjs";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const WAYS_TO_SAVE = {
  "with CRLF": crlf,
  "with a byte order mark": (text) => `\ufeff${text}`,
  "with trailing blanks": (text) => text.replaceAll("\n", " \t\n"),
  "with blank lines": (text) => `\n${text.replaceAll("\n", "\n\n")}`,
  "below console lines": (text) => `$ adb shell cat FILE\n* daemon started successfully\n${text}`,
  "with no last newline": (text) => text.trimEnd(),
  "by Windows PowerShell": (text) => Buffer.from(`\ufeff${crlf(text)}`, "utf16le"),
  gzipped: (text) => gzipSync(text),
};

async function expectSameHoweverSaved(t, recording, text, stacks) {
  const run = (content) => {
    const folder = tempFolder({ recording, "saved.log": content });
    const flags = ["--symbols", join(folder, "saved.log")];
    const { bytes, stderr } = convert(join(folder, "recording"), "folded", flags);
    return { output: String(bytes), said: stderr.replaceAll(folder, "") };
  };
  const clean = run(text);
  for (const stack of stacks) assert.match(clean.output, stack);
  for (const [way, save] of Object.entries(WAYS_TO_SAVE)) {
    await t.test(way, () => assert.deepEqual(run(save(text)), clean));
  }
}

test("mapping.txt", (t) => {
  const methods = ["(I)V", "(La/b;)V"].map((signature) => ["a.b", "c", signature, "SourceFile"]);
  const mapping = `# compiler: R8
shop.Cart -> a.b:
# {"id":"sourceFile","fileName":"Cart.kt"}
    1:4:void resize(int):20:23 -> c
    5:9:void mérge(shop.Cart):31:35 -> c
`;
  return expectSameHoweverSaved(t, classicTrace(methods, [0, 1, ~1, ~0]), mapping, [
    /shop\.Cart\.resize;shop\.Cart\.mérge 10000$/m,
  ]);
});

test("kallsyms", (t) => {
  const start = 0xffff_ffff_8100_0000n;
  const recording = perfData({
    maps: [{ start, size: 0x10000, path: "[kernel.kallsyms]" }],
    samples: [[start + 0x210n, start + 0x110n], [start + 0x10n]],
  });
  const kallsyms = `ffffffff81000000 T _stext
ffffffff81000000 T first_function
ffffffff81000100 t caller
ffffffff81000200 T last_function
`;
  return expectSameHoweverSaved(t, recording, kallsyms, [
    /caller;last_function 1$/m,
    /first_function 1$/m,
  ]);
});
