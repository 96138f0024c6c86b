// What the command does to the files, pipes and terminal around it.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import {
  COMMAND,
  convert,
  fixture,
  startTracemill,
  tempFolder,
  tracemill,
} from "./support/command.mjs";

const TRACE = fixture("art", "app-startup.trace");
const ETM = fixture("etm", "threads-wide-framed.perf.data");
const ETM_SYMBOLS = fixture("etm", "symbols");

/** Arguments that name the trace so many times. Each gives over 100 kB of FXT. */
function manyTimes(count) {
  return ["-i", `@${join(tempFolder({ list: `${TRACE}\n`.repeat(count) }), "list")}`];
}

/** Each file of a folder with its text. */
function contentsOf(folder) {
  const names = fs.readdirSync(folder);
  return Object.fromEntries(
    names.map((name) => [name, fs.readFileSync(join(folder, name), "utf8")]),
  );
}

/** A shell's command line for `tracemill ...args`. */
function commandLine(args) {
  const words = [process.execPath, COMMAND, ...args];
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

test("the same input gives the same bytes, to a file or a pipe", () => {
  const formatsOf = {
    [TRACE]: ["pprof", "fxt", "systrace", "folded"],
    [fixture("perf", "lantern.data")]: ["pprof", "fxt", "gecko"],
    [ETM]: ["pprof", "fxt", "branch-list", "autofdo", "bolt"],
  };
  for (const [input, formats] of Object.entries(formatsOf)) {
    for (const format of formats) {
      const args = [input, "--symbols", ETM_SYMBOLS];
      const piped = tracemill(["convert", ...args, "--to", format, "-o", "-"]).bytes;
      assert.ok(piped.equals(convert(args, format).bytes), `${input} to ${format}`);
    }
  }
});

test("an output that is large enough to be written in the background is whole and in order", () => {
  const args = [...manyTimes(100), "--to", "fxt"];
  const { bytes } = convert([], "fxt", args);
  assert.ok(bytes.length > 10e6);
  assert.ok(bytes.equals(tracemill(["convert", ...args, "-o", "-"]).bytes));
});

test("standard input works, from a pipe or a file, packed or not", () => {
  const expected = convert(TRACE, "folded").bytes;
  const args = ["convert", "-", "--to", "folded", "-o", "-"];
  const content = fs.readFileSync(TRACE);
  assert.deepEqual(tracemill(args, { input: content }).bytes, expected);
  assert.deepEqual(tracemill(args, { input: gzipSync(content) }).bytes, expected);
  assert.deepEqual(
    tracemill(args, { stdio: [fs.openSync(TRACE), "pipe", "pipe"] }).bytes,
    expected,
  );
});

test("named pipes work as input and output, and are not replaced", () => {
  const cwd = tempFolder();
  execFileSync("mkfifo", ["in", "out"], { cwd });
  const line = commandLine(["convert", "in", "--to", "folded", "-o", "out"]);
  const read = execFileSync("sh", ["-c", `cat "$0" > in & ${line} & cat out; wait`, TRACE], {
    cwd,
  });
  assert.deepEqual(read, convert(TRACE, "folded").bytes);
  assert.ok(fs.statSync(join(cwd, "out")).isFIFO());
});

test("/dev/stdout is standard output, so a file that the shell appends to is not replaced", () => {
  const cwd = tempFolder({ log: "before\n" });
  const line = commandLine(["convert", TRACE, "--to", "folded", "-o", "/dev/stdout"]);
  execFileSync("sh", ["-c", `{ ${line}; echo after; } >> log`], { cwd });
  assert.deepEqual(contentsOf(cwd), { log: `before\n${convert(TRACE, "folded").bytes}after\n` });
});

test("a full pipe that another program has made non-blocking is waited for", () => {
  const args = [...manyTimes(10), "--to", "fxt"];
  const unblock = `'${process.execPath}' -e 'process.stdout; process.kill(process.pid, "SIGKILL")'`;
  const line = `{ ${unblock}; ${commandLine(["convert", ...args, "-o", "-"])}; } | (sleep 0.5; cat)`;
  const { stdout } = spawnSync("sh", ["-c", line], { maxBuffer: 1 << 30 });
  assert.ok(stdout.equals(convert([], "fxt", args).bytes));
});

test("a closed pipe ends it quietly", async () => {
  const child = startTracemill(["convert", ...manyTimes(100), "--to", "fxt", "-o", "-"]);
  const said = child.stderr.toArray();
  await once(child.stdout, "data");
  child.stdout.destroy();
  assert.deepEqual(await once(child, "exit"), [0, null]);
  assert.deepEqual(await said, []);
});

test("paths may have blanks, dashes and any letters", () => {
  const cwd = tempFolder({ "größe 一/-a b.trace": fs.readFileSync(TRACE) });
  const args = ["convert", "-o", "../résultat 二.folded", "--", "-a b.trace"];
  assert.equal(tracemill(args, { cwd: join(cwd, "größe 一") }).status, 0);
  assert.deepEqual(
    fs.readFileSync(join(cwd, "résultat 二.folded")),
    convert(TRACE, "folded").bytes,
  );
});

test("a failed conversion keeps the old output, and leaves nothing else", () => {
  const cwd = tempFolder({ "out.fxt": "old" });
  const broken = join(tempFolder({ broken: "*version\n3\n*threads\n" }), "broken");
  assert.equal(tracemill(["convert", TRACE, broken, "-o", "out.fxt"], { cwd }).status, 1);
  assert.deepEqual(contentsOf(cwd), { "out.fxt": "old" });
});

test("a disk that fills, early or late, keeps the old output and leaves nothing else", () => {
  for (const blocks of [8, 8000]) {
    const cwd = tempFolder({ "out.fxt": "old" });
    const line = commandLine(["convert", ...manyTimes(100), "-o", "out.fxt"]);
    const { status, stderr } = spawnSync("sh", ["-c", `ulimit -f ${blocks}; ${line}`], { cwd });
    assert.match(String(stderr), /cannot write out\.fxt: file too large\n {2}Free some space/);
    assert.deepEqual([status, contentsOf(cwd)], [1, { "out.fxt": "old" }]);
  }
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  test(`${signal} in mid-conversion keeps the old output, and leaves nothing else`, async () => {
    const cwd = tempFolder({ "out.fxt": "old" });
    const child = startTracemill(["convert", ...manyTimes(10_000), "-o", "out.fxt"], { cwd });
    const exit = once(child, "exit");
    const isBegun = (name) => fs.statSync(join(cwd, name)).size > 3e6;
    while (child.exitCode === null && !fs.readdirSync(cwd).some(isBegun)) await sleep(5);
    child.kill(signal);
    assert.deepEqual(await exit, [null, signal]);
    assert.deepEqual(contentsOf(cwd), { "out.fxt": "old" });
  });
}

test("Ctrl-C while it waits for standard input leaves nothing", async () => {
  const cwd = tempFolder();
  const child = startTracemill(["convert", "-", "-o", "out.fxt"], { cwd });
  const exit = once(child, "exit");
  while (child.exitCode === null && fs.readdirSync(cwd).length === 0) await sleep(1);
  child.kill("SIGINT");
  assert.deepEqual(await exit, [null, "SIGINT"]);
  assert.deepEqual(fs.readdirSync(cwd), []);
});

test("Ctrl-C, which also ends the program that feeds it, keeps the old output", async () => {
  const cwd = tempFolder({ "out.fxt": "old" });
  const child = startTracemill(["convert", "-", "-o", "out.fxt"], { cwd });
  const exit = once(child, "exit");
  // More than a pipe holds, so it is being read. Then the signal and the end come together.
  const start = `${fs.readFileSync(fixture("hitrace", "frame.ftrace"))}${" ".repeat(1 << 19)}\n`;
  await new Promise((resolve) => child.stdin.write(start, resolve));
  await sleep(100);
  child.kill("SIGSTOP");
  await once(child.stdin.end(), "finish");
  child.kill("SIGINT");
  child.kill("SIGCONT");
  assert.deepEqual(await exit, [null, "SIGINT"]);
  assert.deepEqual(contentsOf(cwd), { "out.fxt": "old" });
});

test("an output that is also read, by any path or link, is refused", () => {
  const files = {
    trace: fs.readFileSync(TRACE),
    "symbols/lib.so": fs.readFileSync(join(ETM_SYMBOLS, "libdemo.so")),
    filter: "GLOBAL_BEGIN 0\n",
    list: "trace\n",
  };
  const cwd = tempFolder(files);
  fs.symlinkSync("trace", join(cwd, "soft"));
  fs.linkSync(join(cwd, "trace"), join(cwd, "hard"));
  const opened = (flags) => fs.openSync(join(cwd, "trace"), flags);
  const cases = [
    [["trace", "-o", "trace"]],
    [["trace", "-o", "symbols/../trace"]],
    [["trace", "-o", "soft"]],
    [["soft", "-o", "hard"]],
    [["trace", "--symbols", "symbols", "-o", "symbols/lib.so"]],
    [["trace", "--filter-file", "filter", "-o", "filter"]],
    [["-i", "@list", "-o", "list"]],
    [
      ["-", "-o", "trace"],
      [opened("r"), "pipe", "pipe"],
    ],
    [
      ["trace", "-o", "-"],
      ["pipe", opened("a"), "pipe"],
    ],
  ];
  for (const [args, stdio] of cases) {
    const { status, stderr } = tracemill(["convert", ...args, "--to", "fxt"], { cwd, stdio });
    assert.match(stderr, /is also an input/, args.join(" "));
    assert.equal(status, 2);
  }
  for (const [name, content] of Object.entries(files)) {
    assert.deepEqual(fs.readFileSync(join(cwd, name)), Buffer.from(content));
  }
});

test("a replaced output keeps its permissions, and a link to it stays a link", () => {
  const cwd = tempFolder({ "real/out": "old" });
  fs.chmodSync(join(cwd, "real/out"), 0o600);
  fs.symlinkSync("real/out", join(cwd, "link.folded"));
  tracemill(["convert", TRACE, "-o", "link.folded"], { cwd });
  assert.ok(fs.lstatSync(join(cwd, "link.folded")).isSymbolicLink());
  assert.deepEqual(fs.readFileSync(join(cwd, "real/out")), convert(TRACE, "folded").bytes);
  assert.equal(fs.statSync(join(cwd, "real/out")).mode & 0o777, 0o600);
});

test("a file that root replaces stays its owner's", { skip: process.getuid() !== 0 }, () => {
  const path = join(tempFolder({ "out.folded": "old" }), "out.folded");
  fs.chownSync(path, 1234, 5678);
  fs.chmodSync(path, 0o664);
  assert.equal(tracemill(["convert", TRACE, "-o", path]).status, 0);
  const { uid, gid, mode } = fs.statSync(path);
  assert.deepEqual([uid, gid, mode & 0o777], [1234, 5678, 0o664]);
});

test("--split writes one file for each binary, and keeps the folder's other files", () => {
  const cwd = tempFolder({ "out/mine": "kept" });
  const args = ["convert", ETM, "--symbols", ETM_SYMBOLS, "--to", "autofdo", "--split", "-o"];
  for (const folder of ["out", "new"])
    assert.equal(tracemill([...args, folder], { cwd }).status, 0);
  const parts = contentsOf(join(cwd, "new"));
  assert.equal(Object.keys(parts).length, 2);
  assert.deepEqual(contentsOf(join(cwd, "out")), { ...parts, mine: "kept" });
  assert.deepEqual(fs.readdirSync(cwd), ["new", "out"]);
  assert.equal(tracemill([...args, "out/mine"], { cwd }).status, 2);

  const replaced = join(cwd, "out", Object.keys(parts)[0]);
  fs.chmodSync(replaced, 0o600);
  assert.equal(tracemill([...args, "out"], { cwd }).status, 0);
  assert.equal(fs.statSync(replaced).mode & 0o777, 0o600);
});

test("a binary's path in a recording does not steer where --split writes", () => {
  const report = tracemill(["info", ETM, "--symbols", ETM_SYMBOLS, "--json"]).stdout;
  const { path } = JSON.parse(report).binaries.find((each) => each.path.endsWith("libdemo.so"));
  const steering = "/../../..\\..\\out".padStart(path.length, "/");
  const recording = fs.readFileSync(ETM, "latin1").replaceAll(path, steering);
  const top = tempFolder({ "a/b/perf.data": Buffer.from(recording, "latin1") });
  const args = ["perf.data", "--symbols", ETM_SYMBOLS, "--to", "autofdo", "--split", "-o", "parts"];
  assert.equal(tracemill(["convert", ...args], { cwd: join(top, "a/b") }).status, 0);
  const made = fs.readdirSync(top, { recursive: true }).filter((name) => !/^a(\/b)?$/.test(name));
  assert.equal(made.filter((name) => /^a\/b\/parts\/[^/\\]+$/.test(name)).length, 2);
  assert.equal(made.length, 4);
});

test("a folder of symbols is searched to any depth, but not through links that lead out", () => {
  const inside = tempFolder({
    "a/b/c/renamed": fs.readFileSync(join(ETM_SYMBOLS, "threads")),
    "notes.txt": "unrelated",
  });
  fs.symlinkSync(ETM_SYMBOLS, join(inside, "out"));
  fs.symlinkSync(".", join(inside, "loop"));
  fs.symlinkSync("nowhere", join(inside, "dangling"));
  const { stdout } = tracemill(["info", ETM, "--symbols", inside, "--json"]);
  const { binaries, diagnostics } = JSON.parse(stdout);
  const found = binaries.filter(({ status }) => status === "found").map(({ foundAt }) => foundAt);
  assert.deepEqual(found, [join(inside, "a/b/c/renamed")]);
  assert.equal(diagnostics.find(({ id }) => id === "symbols-link").count, 1);
});

test("in a sysroot, an absolute link leads to the sysroot's file and not the machine's", () => {
  const [library, program] = ["libdemo.so", "threads"].map((name) => join(ETM_SYMBOLS, name));
  const foundIn = (root) => {
    fs.symlinkSync(library, join(root, "link"));
    const { binaries } = JSON.parse(tracemill(["info", ETM, "--symbols", root, "--json"]).stdout);
    return binaries.filter(({ status }) => status === "found").map(({ path }) => basename(path));
  };
  assert.deepEqual(foundIn(tempFolder()), ["libdemo.so"]);
  assert.deepEqual(foundIn(tempFolder({ [library]: fs.readFileSync(program) })), ["threads"]);
});

test("more symbol files than the system lets a process open are no trouble", () => {
  const library = fs.readFileSync(join(ETM_SYMBOLS, "libdemo.so"));
  const copies = tempFolder(
    Object.fromEntries(Array.from({ length: 300 }, (_, i) => [i, library])),
  );
  const line = commandLine(["info", ETM, "--symbols", copies, "--symbols", ETM_SYMBOLS]);
  const shown = String(execFileSync("sh", ["-c", `ulimit -n 128; ${line} 2>&1`]));
  assert.match(shown, /% +found +\S+\/threads\n/);
  assert.doesNotMatch(shown, /cannot be read|could not be read/);
});

test("names from a recording or a folder cannot act on the terminal", () => {
  const escapes = "\x1b]0;t\x07\x1b[2J\u009b\u202e\x7f\r";
  const content = fs.readFileSync(fixture("art", "v1-cpu.trace"), "latin1");
  const name = Buffer.from(`load${escapes}Disk`).toString("latin1");
  const hostile = content.replace("loadFromDisk", name).replace("larder-images-1", name);
  const file = `a${escapes}\nforged.trace`;
  const cwd = tempFolder({ [file]: Buffer.from(hostile, "latin1") });
  tracemill(["convert", file, "-o", "a.pprof"], { cwd });
  const runs = [
    ["info", file],
    ["info", file, "--json"],
    ["top", file],
    ["dump", "a.pprof"],
    ["info", `absent${file}`],
    ["info", file, "--symbols", file],
    ["info", `--${file}`],
    ...["folded", "systrace"].map((format) => ["convert", file, "--to", format, "-o", "-"]),
  ];
  for (const args of runs) {
    const { stdout, stderr } = tracemill(args, { cwd });
    assert.match(stdout + stderr, /\]0.t/, JSON.stringify(args));
    assert.doesNotMatch(stdout + stderr, /(?![\t\n])\p{Cc}|\u202e|^forged/mu, JSON.stringify(args));
  }
  assert.equal(JSON.parse(tracemill(runs[1], { cwd }).stdout).summaries[0].file, file);
});

// util-linux's `script` gives a program a terminal.
const onTerminal = { skip: process.platform !== "linux" };
const script = (args) => ["-qec", `exec ${commandLine(args)}`, join(tempFolder(), "log")];

test("a terminal is spared binary output, but gets text", onTerminal, () => {
  const show = (format) =>
    spawnSync("script", script(["convert", TRACE, "--to", format, "-o", "-"]));
  for (const format of ["pprof", "fxt"]) {
    assert.match(String(show(format).stdout), /^tracemill: error: this format is not text/);
  }
  assert.match(String(show("folded").stdout), /java\.lang\.Thread\.run;/);
});

test("a long job draws a progress bar on a terminal, which Ctrl-C erases", onTerminal, async () => {
  const cwd = tempFolder();
  const args = script(["convert", ...manyTimes(50_000), "-o", "out.folded"]);
  const child = spawn("script", args, { cwd, env: { ...process.env, TERM: "xterm" } });
  const bar = /\[[#.]{24}\] \d+% {2}[\d.]+ \w?B of 4\.6 GB/;
  let shown = "";
  for await (const chunk of child.stdout) {
    if (!bar.test(shown) && bar.test(shown + chunk)) child.stdin.write("\x03");
    shown += chunk;
  }
  assert.match(shown, bar);
  assert.ok(shown.endsWith("\r\x1b[K"), JSON.stringify(shown));
  assert.deepEqual(fs.readdirSync(cwd), []);
});
