import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { fixture, tempFolder, tracemill } from "./support/command.mjs";

const ID = "0123456789abcdef";
const [DEBUGINFO, EXECUTABLE] = ["debuginfo", "executable"].map((role) => `buildid/${ID}/${role}`);

/** One library as a build leaves it, and as the tools that strip it do. */
const forms = (() => {
  const cwd = tempFolder({
    "a.c": "static int one(void) { return 1; } int f(void) { return one(); }",
  });
  const llvm = (tool, args) =>
    execFileSync(join(process.env.TRACEMILL_LLVM_BIN, tool), args.split(" "), { cwd });
  const link = "--target=aarch64-linux-gnu -g -shared -nostdlib -fuse-ld=lld a.c";
  llvm("clang", `${link} -Wl,--build-id=0x${ID} -o whole`);
  llvm("clang", `${link} -Wl,--build-id=none -o unnamed`);
  llvm("llvm-objcopy", "--strip-all whole stripped");
  llvm("llvm-objcopy", "--strip-debug whole names");
  llvm("llvm-objcopy", "--only-keep-debug whole debug");
  return Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name))]));
})();

/** Adds these files to the store. */
function add(store, files) {
  return tracemill(["symbol-store", tempFolder(files), "-o", store]);
}

/** Which form each file of a store is. */
function formsIn(store) {
  const files = readdirSync(store, { recursive: true }).filter((path) =>
    statSync(join(store, path)).isFile(),
  );
  const formOf = (bytes) => Object.keys(forms).find((name) => forms[name].equals(bytes));
  return Object.fromEntries(files.map((path) => [path, formOf(readFileSync(join(store, path)))]));
}

test("an unstripped file serves as both, unpacked, and takes its room once", () => {
  const store = join(tempFolder(), "new");
  const { status, stdout } = add(store, { "a/lib.so.gz": gzipSync(forms.whole), other: "text" });
  assert.deepEqual([status, stdout.at(-2)], [0, "1"]);
  assert.deepEqual(formsIn(store), { [DEBUGINFO]: "whole", [EXECUTABLE]: "whole" });
  assert.equal(statSync(join(store, DEBUGINFO)).nlink, 2);
});

test("twins each take their role, in any order and over several runs", () => {
  const twins = { [DEBUGINFO]: "debug", [EXECUTABLE]: "stripped" };
  const [together, apart] = [tempFolder(), tempFolder()];
  add(together, { a: forms.stripped, b: forms.debug });
  assert.deepEqual(formsIn(together), twins);
  add(apart, { a: forms.debug });
  assert.deepEqual(formsIn(apart), { [DEBUGINFO]: "debug" });
  add(apart, { b: forms.stripped });
  assert.deepEqual(formsIn(apart), twins);
});

test("a file with lines replaces one with only names, and never the reverse", () => {
  const store = tempFolder();
  add(store, { a: forms.names });
  add(store, { a: forms.whole });
  const best = { [DEBUGINFO]: "whole", [EXECUTABLE]: "names" };
  assert.deepEqual(formsIn(store), best);
  const again = add(store, { a: forms.names, b: forms.whole, c: forms.stripped });
  assert.match(again.stdout, /: 0\n$/);
  assert.deepEqual(formsIn(store), best);
});

test("a binary with no build ID, or cut short, is left out with a warning", () => {
  const store = tempFolder();
  const cut = forms.whole.subarray(0, forms.whole.length / 2);
  const { status, stderr } = add(store, { cut, good: forms.stripped, unnamed: forms.unnamed });
  assert.equal(status, 0);
  assert.match(stderr, /has no build ID: \S+\/unnamed\n/);
  assert.match(stderr, /\/cut: it is cut short\n/);
  assert.deepEqual(formsIn(store), { [EXECUTABLE]: "stripped" });
});

test("having nothing to store is an error, and makes no folder", () => {
  const store = join(tempFolder(), "new");
  const { status, stderr } = add(store, { a: forms.unnamed });
  assert.match(stderr, /error: there is no ELF file with a build ID/);
  assert.deepEqual([status, existsSync(store)], [1, false]);
});

test("a store has each binary under the build ID that a recording asks for", () => {
  const store = tempFolder();
  tracemill(["symbol-store", fixture("etm", "symbols"), "-o", store]);
  const recording = fixture("etm", "threads-wide-framed.perf.data");
  const { stdout } = tracemill(["info", recording, "--symbols", store, "--json"]);
  const found = JSON.parse(stdout).binaries.filter(({ status }) => status === "found");
  assert.equal(found.length, 2);
  for (const { buildId } of found)
    assert.ok(existsSync(join(store, "buildid", buildId, "executable")));
});
