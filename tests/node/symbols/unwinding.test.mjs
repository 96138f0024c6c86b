// The recordings hold a program's registers and stack at each instruction, as QEMU ran it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { convert, fixture, tempFolder } from "../support/command.mjs";
import { llvm } from "./binaries.mjs";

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

test("stacks that reach the nameless start of a stripped program are complete", () => {
  const stripped = join(tempFolder(), "stripped");
  llvm("llvm-objcopy", ["--strip-all", path("x86_64-eh-frame"), stripped]);
  const { stderr } = convert(path("x86_64-eh-frame.data.gz"), "folded", ["--symbols", stripped]);
  assert.match(stderr, /code that has no name/);
  assert.doesNotMatch(stderr, /stop short/);
});

test("a program with no section headers unwinds by the tables that its segments show", () => {
  for (const name of ["x86_64-eh-frame", "thumb-exidx"]) {
    const stacksAfter = (stripping) => {
      const stripped = join(tempFolder(), name);
      llvm("llvm-objcopy", [stripping, path(name), stripped]);
      return String(convert(path(`${name}.data.gz`), "folded", ["--symbols", stripped]).bytes);
    };
    const stacks = stacksAfter("--strip-sections");
    assert.match(stacks, /;.*;.*;/);
    assert.equal(stacks, stacksAfter("--strip-all"));
  }
});

test("with a debug file alone, stacks stop short and invent no caller", () => {
  const debugFile = join(tempFolder(), "debug");
  llvm("llvm-objcopy", ["--only-keep-debug", path("x86_64-eh-frame"), debugFile]);
  const flags = ["--symbols", debugFile];
  const { bytes, stderr } = convert(path("x86_64-eh-frame.data.gz"), "folded", flags);
  const stacksOf = (text) => String(text).match(/^\S+/gm);
  const truth = stacksOf(readFileSync(path("x86_64-eh-frame.folded")));
  const invented = stacksOf(bytes).filter((stack) => !truth.some((whole) => whole.endsWith(stack)));
  assert.deepEqual(invented, []);
  assert.match(stderr, /stop short for want of a binary/);
});
