import assert from "node:assert/strict";
import { test } from "node:test";
import { classicTrace } from "../support/made_art.mjs";
import { perfData } from "../support/made_perf.mjs";
import { capped, expectWarning, METHOD } from "./capped.mjs";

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
