// A file that was saved in a way that cannot be read gets a message that names the cause.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fixture, tempFolder, tracemill } from "./support/command.mjs";
import { zipOf, zstdOf } from "./support/made_archives.mjs";

const TRACE = fixture("art", "v1-cpu.trace");
const [AS_INPUT, AS_SYMBOLS] = [["file"], [TRACE, "--symbols", "file"]];
const AS_FILTER = [TRACE, "--filter-file", "file"];

function expectSaid(message, file, args) {
  assert.match(tracemill(["top", ...args], { cwd: tempFolder({ file }) }).stderr, message);
}

test("a tar.gz", () => {
  const archive = execFileSync("tar", ["-czf", "-", "-C", fixture("art"), "v1-cpu.trace"]);
  expectSaid(/error: file: this is a tar archive\n {2}Unpack it/, archive, AS_INPUT);
  expectSaid(/warning: file: this is a tar archive\n {2}Unpack it/, archive, AS_SYMBOLS);
  expectSaid(/error: file: this is an archive/, archive, AS_FILTER);
});

test("a zipped filter file", () => {
  expectSaid(/error: file: this is an archive/, zipOf("a", "GLOBAL_BEGIN 1\n"), AS_FILTER);
});

test("a filter file whose lines end in CR alone", () => {
  const text = "GLOBAL_BEGIN 1\rGLOBAL_END 2\r";
  expectSaid(/error: file: the lines of this text end in CR alone/, text, AS_FILTER);
});

test("a zip with a password, or in Deflate64, as Windows packs large files", () => {
  const withField = (offset, value) => {
    const archive = zipOf("a.trace", readFileSync(TRACE));
    archive[archive.lastIndexOf("PK\x01\x02") + offset] = value;
    return archive;
  };
  expectSaid(/error: file: members of the archive are encrypted/, withField(8, 1), AS_INPUT);
  expectSaid(/error: file: .* a method other than deflate/, withField(10, 9), AS_INPUT);
});

test("symbols that cannot be unpacked", () => {
  const packed = zstdOf(Buffer.from("A -> a:\n"), 1, 30);
  expectSaid(/warning: file: the zstd data needs a window over the limit/, packed, AS_SYMBOLS);
});

test("a perf map under another name", () => {
  const map = readFileSync(fixture("symbols", "perf-7.map"));
  expectSaid(/warning: file: this looks like a perf map.*\n.*perf-PID\.map/, map, AS_SYMBOLS);
});

test("a perf map whose lines end in CR alone", () => {
  const cwd = tempFolder({ "perf-7.map": "1000 10 first\r2000 10 second\r" });
  const { stderr } = tracemill(["top", TRACE, "--symbols", "perf-7.map"], { cwd });
  assert.match(stderr, /warning: perf-7\.map: .* end in CR alone\n {2}Save it/);
});

test("text in UTF-16 with no byte order mark, or with CR alone", () => {
  const line = "app-7 (7) [001] .... 1.000000: tracing_mark_write: B|7|work";
  const wide = Buffer.from(`# tracer: nop\n${line}\n`, "utf16le");
  expectSaid(/error: file: this is UTF-16 text with no byte order mark/, wide, AS_INPUT);
  for (const text of [`# tracer: nop\r${line}\r`, `${line}\r${line}\r`]) {
    expectSaid(/error: file: the lines of this text end in CR alone/, text, AS_INPUT);
  }
});

test("a list of inputs from Windows PowerShell", () => {
  const list = Buffer.from(`\ufeff${TRACE}\r\n`, "utf16le");
  expectSaid(/error: file: this list of inputs is not UTF-8/, list, ["-i", "@file"]);
});
