// ETM recordings, made with known answers, through the command.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { convert, fixture, tempFolder, tracemill } from "./support/command.mjs";
import { demoImages, demoKernel, filesOf, THREADS } from "./support/etm/demo.mjs";
import { addTo, profileOf } from "./support/etm/machine.mjs";
import {
  assemble,
  call,
  callOneOf,
  exceptionReturn,
  jumpTo,
  repeat,
  tailCall,
  work,
} from "./support/etm/program.mjs";
import { etmRecording, lbrRecording, PID, runThreads } from "./support/etm/recording.mjs";

const SPLIT_NOTICE = /^\/\/ Please split this file.*\n/;
const user = demoImages(undefined, 4);

const saved = (bytes) => join(tempFolder({ "perf.data": bytes }), "perf.data");
const symbolsOf = (images) => ["--symbols", tempFolder(filesOf(images))];

function made(images, entries, options = {}) {
  const threads = runThreads(images, entries, options);
  const { bytes, ...times } = etmRecording(images, threads, options);
  const steps = threads.flatMap((thread) => thread.steps);
  return { path: saved(bytes), symbols: symbolsOf(images), threads, steps, ...times };
}

/** The value of each path. Frames that are no function are left out of the paths, or dropped. */
function folded(path, args, measure = "calls") {
  const { bytes, stderr } = convert(path, "folded", [...args, "--measure", measure]);
  const [tree, whole] = [new Map(), new Map()];
  for (const [, stack, value] of String(bytes).matchAll(/^(.*) (\d+)$/gm)) {
    addTo(whole, stack, Number(value));
    if (!stack.endsWith("]")) addTo(tree, stack.replaceAll(/\[.*?\];/g, ""), Number(value));
  }
  return { tree, whole, stderr, total: [...whole.values()].reduce((a, b) => a + b) };
}

function trueTree(threads) {
  const tree = new Map();
  for (const { calls } of threads) for (const [path, count] of calls) addTo(tree, path, count);
  return tree;
}

function trueText(images, steps, options) {
  const sorted = images.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return sorted.map((image) => profileOf(image, steps, options)).join("");
}

const textOf = (inputs, format, args) =>
  String(convert(inputs, format, args).bytes).replace(SPLIT_NOTICE, "");

function refusal(path, format, args = []) {
  const output = join(tempFolder(), "out");
  const { status, stderr } = tracemill(["convert", path, "--to", format, "-o", output, ...args]);
  assert.equal(status, 1, stderr);
  return stderr;
}

const SETUPS = {
  "a block for each stay": [user, {}],
  "no timestamps": [user, { timestamps: false, raw: true }],
  "CPUs mixed in frames": [user, { systemWide: true, cpus: 3 }],
  "CPUs mixed in frames, with no timestamps": [user, { systemWide: true, timestamps: false }],
  "a buffer for each CPU": [user, { systemWide: true, raw: true, cpus: 4 }],
  "many interrupts": [user, { systemWide: true, raw: true, interruptChance: 0.1 }],
  "the kernel": [[...user, demoKernel()], { interruptChance: 0.02 }],
  "the return stack": [user, { returnStack: true }],
  speculation: [user, { speculation: true }],
  "Thumb and A32": [demoImages(["t32", "a32"], 4), { returnStack: true }],
};

Object.entries(SETUPS).forEach(([name, [images, options]], seed) => {
  test(`the call tree and the counts are exact with ${name}`, () => {
    const { path, symbols, threads, steps } = made(images, THREADS, { seed, ...options });
    const { tree, stderr } = folded(path, symbols);
    assert.doesNotMatch(stderr, /gap|not all/);
    assert.deepEqual(tree, trueTree(threads));
    assert.equal(textOf(path, "autofdo", symbols), trueText(images, steps));
  });
});

test("instructions are exact, and times are those of the records", () => {
  const { path, symbols, steps, start, end } = made(user, ["main"]);
  assert.equal(
    folded(path, symbols, "instructions").total,
    steps.reduce((sum, { count }) => sum + count, 0),
  );
  const wall = folded(path, symbols, "wall");
  assert.match(wall.stderr, /fitted/);
  assert.ok(Math.abs(wall.total / (end - start) - 1) < 0.05, `${wall.total} of ${end - start}`);
  const slow = folded(path, [...symbols, "--ticks-per-second", "2500000"], "wall");
  assert.ok(Math.abs(slow.total / (end - start) - 10) < 0.5, `${slow.total} of ${end - start}`);
});

test("a recording with both trace and samples gives both", () => {
  for (const sampledPmu of [0, 9]) {
    const { path, symbols, threads, steps, stays } = made(user, THREADS, { sampledPmu });
    assert.deepEqual(folded(path, symbols).tree, trueTree(threads));
    assert.equal(folded(path, symbols, "cpu-cycles_samples").total, stays);
    assert.equal(textOf(path, "autofdo", symbols), trueText(user, steps));
    const timeline = String(convert(path, "systrace", symbols).bytes);
    for (const tid of [PID, 10_000_000 + PID]) assert.match(timeline, RegExp(`-${tid} .*B\\|`));
    assert.doesNotMatch(convert(path, "gecko", symbols).stderr, /only the/);

    const withoutCode = folded(path, [], "cpu-cycles_samples");
    assert.equal(withoutCode.total, stays);
    assert.match(withoutCode.stderr, /only the samples.*no binary that was given matches/);
  }
});

test("kernel frames lie under the exception and the user's frames", () => {
  const { whole } = folded(fixture("etm", "kernel-raw.perf.data"), [
    "--symbols",
    fixture("etm", "symbols"),
  ]);
  assert.equal(whole.get("main;load_settings;read_file;[exception: system call];vector"), 3);
});

test("a missing library costs only its own frames, and is named", () => {
  const { path, threads } = made(user, ["sort_worker"]);
  const { tree, stderr } = folded(path, symbolsOf([user[0]]));
  const expected = new Map();
  for (const [stack, count] of trueTree(threads)) {
    if (!/;lib_\w+$/.test(stack)) addTo(expected, stack.replaceAll(/lib_\w+;/g, ""), count);
  }
  assert.deepEqual(tree, expected);
  assert.match(stderr, /want of the code of a binary: \/data\/local\/tmp\/libdemo\.so/);
});

test("user stacks survive a kernel whose vmlinux is missing", () => {
  const { path, threads } = made([...user, demoKernel()], THREADS, { interruptChance: 0.02 });
  const { tree, stderr } = folded(path, symbolsOf(user));
  assert.deepEqual(
    tree,
    new Map([...trueTree(threads)].filter(([stack]) => !/;vector/.test(stack))),
  );
  assert.doesNotMatch(stderr, /gap/);
});

test("a dropped block is a gap, and is counted", () => {
  const { path, symbols } = made(user, ["main"], {
    interruptChance: 0.02,
    keeps: (block) => block !== 3,
  });
  const { whole, stderr } = folded(path, symbols);
  assert.match(stderr, /blocks of trace are not in the recording, or not whole \(1\)/);
  assert.match(stderr, /gap in the trace.*\(1\)/);
  assert.equal(whole.get("main"), 2);
});

test("cold parts belong to their function", () => {
  const functions = {
    main: [repeat(3, call("f")), work(1)],
    f: [work(1), tailCall("f.cold")],
    "f.cold": [call("g"), work(1)],
    g: [work(1)],
  };
  const { path, symbols } = made([assemble({ path: "/p", start: 0x1000n, functions })], ["main"]);
  assert.deepEqual(Object.fromEntries(folded(path, symbols).tree), {
    main: 1,
    "main;f": 3,
    "main;f;g": 3,
  });
});

test("FXT names more functions than its string table holds", () => {
  const names = Array.from({ length: 33_000 }, (_, at) => `function_${at}`);
  const functions = Object.fromEntries(names.map((name) => [name, []]));
  functions.main = [...names.map(call), call(names[0]), work(1)];
  const { path, symbols } = made([assemble({ path: "/p", start: 0x1000n, functions })], ["main"], {
    raw: true,
    interruptChance: 0,
  });
  const { bytes } = convert(path, "fxt", symbols);
  const [strings, begun] = [new Map(), []];
  for (let at = 0; at < bytes.length; at += 8 * (bytes.readUInt16LE(at) >> 4)) {
    const [type, third] = [bytes[at] & 15, bytes.readUInt16LE(at + 2)];
    if (type === 2)
      strings.set(third, String(bytes.subarray(at + 8, at + 8 + bytes.readUInt16LE(at + 4))));
    if (type === 4 && (third & 15) === 2) begun.push(strings.get(bytes.readUInt16LE(at + 6)));
  }
  assert.deepEqual(begun, ["main", ...names, names[0], "[exception: IRQ]"]);
});

test("a branch list gives the counts of its recording, less the ranges that exceptions end", () => {
  for (const images of [[...user, demoKernel()], demoImages(["t32", "a32"], 4)]) {
    const { path, symbols, steps } = made(images, THREADS);
    // Without vmlinux the list has the kernel's run-time addresses.
    const list = convert(path, "branch-list", [
      ...symbolsOf(images.slice(0, 2)),
      "--old-layout",
      "-z",
    ]);
    const whole = steps.filter(({ exception }) => !exception);
    assert.equal(textOf(list.path, "bolt", symbols), trueText(images, whole, { bolt: true }));
  }
});

test("a branch list has none of the branches that were taken back", () => {
  const [plain, guessed] = [false, true].map((speculation) => {
    const { path, symbols } = made(user, THREADS, { speculation });
    const list = convert(path, "branch-list", symbols);
    assert.equal(list.stderr, "");
    return textOf(list.path, "autofdo", symbols);
  });
  assert.equal(guessed, plain);
});

test("a list made without its binaries converts, alone and merged with one made with them", () => {
  const { path, symbols, steps } = made(user, THREADS);
  const whole = steps.filter(({ exception }) => !exception);
  const [bare, full] = [[], symbols].map((args) => convert(path, "branch-list", args).path);
  assert.equal(textOf(bare, "autofdo", symbols), trueText(user, whole));
  const merged = convert([bare, full], "branch-list").path;
  assert.equal(textOf(merged, "autofdo", symbols), trueText(user, [...whole, ...whole]));
});

test("a list holds sequences longer than a word", () => {
  const functions = {
    main: [...[62, 63, 64, 127, 300].map((n) => [...repeat(n, work(1)), callOneOf("f")]), work(1)],
    f: [jumpTo("g")],
    g: [],
  };
  const images = [assemble({ path: "/p", start: 0x1000n, functions })];
  const { path, symbols } = made(images, ["main"], { interruptChance: 0 });
  const { stdout } = tracemill(["dump", convert(path, "branch-list", symbols).path]);
  const long = [...stdout.matchAll(/^ {2}0x\w+ 1 (E+)NE$/gm)].map(([, taken]) => taken.length + 1);
  assert.deepEqual(long, [62, 63, 64, 127, 300]);
});

test("a thousand lists merge to a thousand times the counts", () => {
  const list = fixture("etm", "threads.branch-list.data");
  const names = join(tempFolder({ names: `${list}\n`.repeat(1000) }), "names");
  const merged = convert([], "branch-list", ["-i", `@${names}`]);
  const once = tracemill(["dump", list]).stdout;
  assert.equal(
    tracemill(["dump", merged.path]).stdout,
    once.replaceAll(/ (\d+)(?= [EN]+$)/gm, " $1000"),
  );
});

test("LBR entries are paired oldest to newest, from a recording and from its list", () => {
  const { bytes, samples } = lbrRecording(
    user,
    runThreads(user, ["compute_worker"], { interruptChance: 0 }),
  );
  const ranges = new Map();
  const hex = ({ image, at }) => (0x1000 + image.code[at].offset).toString(16);
  for (const { entries } of samples) {
    for (let at = 1; at < entries.length; at++)
      addTo(ranges, `${hex(entries[at].to)}-${hex(entries[at - 1].from)}`);
  }
  const [path, symbols] = [saved(bytes), symbolsOf(user)];
  const text = textOf(path, "autofdo", symbols);
  assert.deepEqual(
    new Map([...text.matchAll(/^(\w+-\w+):(\d+)$/gm)].map(([, key, n]) => [key, Number(n)])),
    ranges,
  );
  const [bare, full] = [[], symbols].map((args) => convert(path, "branch-list", args).path);
  for (const list of [bare, full]) assert.equal(textOf(list, "autofdo", symbols), text);
  assert.equal(
    textOf(convert([bare, full], "branch-list").path, "autofdo", symbols),
    textOf(convert([full, full], "branch-list").path, "autofdo", symbols),
  );
  assert.match(refusal(path, "autofdo"), /no binary that was given matches/);
});

test("an LBR list made without vmlinux gives the kernel's profile later, whatever the boot", () => {
  const boots = [0n, 0x200000n].map((slide) => {
    const kernel = demoKernel();
    kernel.start += slide;
    const images = [...user, kernel];
    const threads = runThreads(images, ["main"], { interruptChance: 0.02 });
    const path = saved(lbrRecording(images, threads).bytes);
    return { path, list: convert(path, "branch-list", symbolsOf(user)).path };
  });
  const [paths, lists] = ["path", "list"].map((key) => boots.map((boot) => boot[key]));
  const merged = convert(lists, "branch-list").path;
  assert.equal(tracemill(["dump", merged]).stdout.match(/starts at: 0xffff/g).length, 2);
  const symbols = symbolsOf([...user, demoKernel()]);
  const text = textOf(merged, "bolt", symbols);
  assert.match(text, /kallsyms/);
  assert.equal(text, textOf(paths, "bolt", symbols));
});

test("a list tells Linux perf's _text from _stext, which may come later", () => {
  const kernel = assemble({
    path: "[kernel.kallsyms]_text",
    start: demoKernel().start,
    functions: { _text: [work(16)], _stext: [], vector: [repeat(3, work(2)), exceptionReturn] },
  });
  const images = [...user, kernel];
  const { path, symbols, threads } = made(images, ["main"], { interruptChance: 0.02 });
  for (const recording of [path, saved(lbrRecording(images, threads).bytes)]) {
    const [early, late] = [symbols, symbolsOf(user)].map((args) =>
      textOf(convert(recording, "branch-list", args).path, "bolt", symbols),
    );
    assert.match(late, /kallsyms/);
    assert.equal(late, early);
  }
});

test("LBR entries that never ran do not count, and filtered ones make no ranges", () => {
  const threads = runThreads(user, ["compute_worker"], { interruptChance: 0 });
  const symbols = symbolsOf(user);
  const textsWith = (options) => {
    const path = saved(lbrRecording(user, threads, options).bytes);
    return [path, convert(path, "branch-list").path].map((input) => textOf(input, "bolt", symbols));
  };
  const plain = textsWith({});
  const [WRONG_PATH, ANY_CALL] = [1 << 24, 1 << 4];
  assert.deepEqual(textsWith({ extra: [user[0].start + 4n, user[0].start, WRONG_PATH] }), plain);
  assert.deepEqual(
    textsWith({ branchType: ANY_CALL }),
    plain.map((text) => text.replaceAll(/^F .*\n/gm, "")),
  );
});

test("--split writes a file for each binary, whatever its path", () => {
  const [first, second] = ["/a/../..", "/b/\n.."].map((path, at) =>
    assemble({
      path,
      start: 0x1000n << BigInt(at),
      functions: at ? { f: [] } : { main: [callOneOf("f"), work(1)] },
    }),
  );
  const threads = runThreads([first, second], ["main"]);
  const symbols = tempFolder({ first: first.file, second: second.file });
  const folder = join(tempFolder(), "parts");
  const path = saved(etmRecording([first, second], threads).bytes);
  const run = tracemill([
    "convert",
    path,
    "--symbols",
    symbols,
    "--to",
    "autofdo",
    "--split",
    "-o",
    folder,
  ]);
  assert.equal(run.status, 0, run.stderr);
  assert.deepEqual(readdirSync(folder).sort(), ["_..autofdo.txt", "_...autofdo.txt"].sort());
  assert.equal(
    readFileSync(join(folder, "_..autofdo.txt"), "utf8"),
    profileOf(first, threads[0].steps),
  );
  assert.match(convert(path, "autofdo", ["--symbols", symbols]).stderr, /several binaries/);
});

test("options choose binaries, threads and builds", () => {
  const { path, symbols, threads, steps } = made(user, THREADS);
  assert.equal(
    textOf(path, "autofdo", [...symbols, "--binary", "libd.*so"]),
    profileOf(user[1], steps),
  );
  assert.equal(
    textOf(path, "autofdo", [...symbols, "--tid", String(PID + 3)]),
    trueText(user, threads[3].steps),
  );
  for (const filter of [["--exclude-perf"], ["--exclude-process-name", "^main$"]]) {
    assert.match(refusal(path, "branch-list", filter), /filters leave no branch/);
  }
  const rebuilt = Buffer.from(user[1].file);
  rebuilt[rebuilt.indexOf(user[1].buildId)] ^= 1;
  const other = ["--symbols", tempFolder({ "libdemo.so": rebuilt })];
  assert.match(refusal(path, "autofdo", other), /no binary that was given matches/);
  assert.equal(
    textOf(path, "autofdo", [...other, "--allow-mismatched-build-id"]),
    profileOf(user[1], steps),
  );
});

test("each reason for an empty profile has its own message", () => {
  assert.match(refusal(fixture("perf", "lantern.data"), "autofdo"), /has no branch data/);
  assert.match(
    refusal(made(user, ["main"], { keeps: () => false }).path, "autofdo"),
    /AUX data\) were not saved/,
  );
  assert.match(
    refusal(made(user, ["main"]).path, "fxt"),
    /no binary that was given.*\/data\/local\/tmp\/threads/s,
  );
});

test("other kinds of trace are refused by name", () => {
  for (const [options, name] of [
    [{ kind: 1 }, /Intel PT/],
    [{ kind: 4 }, /Arm SPE/],
    [{ magic: 0x30 }, /ETMv3 or PTM/],
  ]) {
    assert.match(refusal(made(user, ["compute_worker"], options).path, "pprof"), name);
  }
});

test("branch stacks are chosen by their samples' times", () => {
  const path = fixture("etm", "lbr.data");
  const farOff = "9000000000000000000";
  assert.deepEqual(
    convert(path, "branch-list", ["--end-ns", farOff]).bytes,
    convert(path, "branch-list").bytes,
  );
  assert.match(refusal(path, "branch-list", ["--begin-ns", farOff]), /filters leave no branch/);
});
