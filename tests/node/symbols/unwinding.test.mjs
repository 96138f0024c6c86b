// The recordings hold a program's registers and stack at each instruction, as QEMU ran it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { convert, fixture } from "../support/command.mjs";

const path = (name) => fixture("symbols", "unwind", name);
const names = readdirSync(path(".")).filter((name) => !name.includes("."));
assert.ok(names.length > 0);

for (const name of names) {
  test(`${name} unwinds to the stacks that the program had`, () => {
    const { bytes, stderr } = convert(path(`${name}.data.gz`), "folded", ["--symbols", path(name)]);
    const sorted = (text) => String(text).trim().split("\n").sort();
    assert.deepEqual(sorted(bytes), sorted(readFileSync(path(`${name}.folded`))));
    assert.equal(stderr, "");
  });
}
