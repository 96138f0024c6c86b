import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { convert, fixture, tempFolder, tracemill } from "./support/command.mjs";
import { joined, u32, u64 } from "./support/fields.mjs";
import { zipOf } from "./support/made_archives.mjs";
import {
  asHongMengPages,
  asLinuxPages,
  asProfilerFile,
  asText,
  FLAGS,
  IDLE,
  pluginMessage,
  profilerBlock,
} from "./support/made_hitrace.mjs";
import { perfData } from "./support/made_perf.mjs";
import { seededRandom } from "./support/random.mjs";

const saved = (content) => join(tempFolder({ trace: content }), "trace");
const run = (content, format, ...flags) => convert(saved(content), format, flags);
const text = (content, format, ...flags) => String(run(content, format, ...flags).bytes);

/** Column widths are free. */
function linesOf(systrace) {
  const lines = String(systrace)
    .split("\n")
    .map((line) => line.trim().replace(/ +/g, " "));
  return lines.filter((line) => line !== "" && !line.startsWith("#"));
}

const MAIN = { tid: 10, tgid: 10, name: "main" };
const markAt = (time, mark, thread = MAIN) => ({
  time,
  cpu: 0,
  thread,
  kind: "mark",
  values: [0, mark],
});

/** Marks as a device writes them, and as viewers take them. */
const SPELLINGS = [
  ["B|7|H:Draw ", "B|7|H:Draw"],
  ["B|7|H:[a1,2,0]#加载|M0538|k=v,n=3 4", "B|7|H:[a1,2,0]#加载|M0538|k=v,n=3 4"],
  [`B|7|H:${"long ".repeat(60)}|I38`, `B|7|H:${"long ".repeat(60)}|I38`],
  ["E|7|", "E|7"],
  ["E|7|I38", "E|7|I38"],
  ["S|7|H:[a1,2,0]#Load page -17", "S|7|H:Load page|-17"],
  ["F|7|H:Load page|-17|M62", "F|7|H:Load page|-17|M62"],
  ["C|7|H:a|b 5", "C|7|H:a_b|5"],
  ["C|7|Heap size (KB)|5", "C|7|Heap size (KB)|5"],
];

function randomEvents(seed) {
  const random = seededRandom(seed);
  const pick = (list) => list[random(list.length)];
  const names = ["main", "Net Worker 2", "a-1", "相机预览", "kworker/u16:3", "x [1] (2)"];
  const threads = names.map((name, at) => ({
    name,
    tid: 9 ** (at + 1) + random(9),
    tgid: 1 + random(99999),
  }));
  const task = () => [pick(names), random(2 ** 22), random(140) - 2];
  const valuesOf = {
    mark: () => [0, pick(SPELLINGS)[0]],
    switch: () => [...task(), pick([0, 1, 2, 256]), ...task()],
    wakeup: () => [...task(), 1, random(24)],
    frequency: () => [random(3e6), random(24)],
    idle: () => [pick([0, 2 ** 32 - 1]), random(24)],
    irq: () => [random(500), pick(["arch_timer", "a b"])],
    irqExit: () => [random(500), random(2)],
  };
  const cpus = 1 + random(24);
  let time = 0;
  return Array.from({ length: 2000 }, () => {
    time += 1 + random(random(100) === 0 ? 6e9 : 9000);
    const kind = pick(Object.keys(valuesOf));
    const [thread, flags] = [pick([IDLE, ...threads]), pick(Object.keys(FLAGS))];
    return { time, cpu: random(cpus), thread, flags, kind, values: valuesOf[kind]() };
  });
}

test("random events give the same lines from raw pages of each kind, OHOSPROF and text", () => {
  const respelt = new Map(SPELLINGS);
  const encoders = [
    asHongMengPages,
    asLinuxPages,
    (events) => asLinuxPages(events, 4),
    asProfilerFile,
    asText,
  ];
  for (const seed of [1, 2, 3]) {
    const events = randomEvents(seed);
    const forViewers = events.map((event) =>
      event.kind === "mark" ? { ...event, values: [0, respelt.get(event.values[1])] } : event,
    );
    for (const encode of encoders) {
      assert.deepEqual(
        linesOf(text(encode(events), "systrace")),
        linesOf(asText(forViewers)),
        `seed ${seed}, ${encode.name}`,
      );
    }
  }
});

test("random events give the same FXT and totals from records as from their text", () => {
  const events = randomEvents(7).map((event, at) => ({ ...event, time: 1000 * (at + 1) }));
  for (const format of ["fxt", "folded"]) {
    const expected = run(asText(events), format).bytes;
    for (const encode of [asHongMengPages, asLinuxPages, asProfilerFile]) {
      assert.ok(run(encode(events), format).bytes.equals(expected), `${encode.name} to ${format}`);
    }
  }
});

test("OHOSPROF events are sorted even within a batch", () => {
  const times = [5, 1, 4, 2, 3];
  const file = asProfilerFile(times.map((time) => markAt(1000 * time, `I|10|${time}`)));
  assert.deepEqual(
    linesOf(text(file, "systrace")).map((line) => Number(line.at(-1))),
    times.toSorted(),
  );
});

test("text gives the same bytes however it was saved", () => {
  const clean = asText(randomEvents(4));
  const crlf = clean.replaceAll("\n", "\r\n");
  const consoleLines =
    "PS C:\\> hdc shell hitrace -t 5 app\n2025/03/20 10:11:16 start to read trace.\n";
  const everything = `\ufeff${(consoleLines + clean).replaceAll("\n", " \t\r\n\r\n")}`;
  const variants = {
    crlf,
    bom: `\ufeff${clean}`,
    trailingBlanks: clean.replaceAll("\n", "  \t\n"),
    blankLines: `\n\n${clean.replaceAll("\n", "\n\n \n")}`,
    consoleLines: consoleLines + clean,
    noHeaderOrLastNewline: clean.replace(/^#.*\n/gm, "").trimEnd(),
    utf16: Buffer.from(everything, "utf16le"),
    bigEndianUtf16: Buffer.from(`\ufeff${crlf}`, "utf16le").swap16(),
    zlib: joined("TRACE:\n", deflateSync(clean)),
    zip: zipOf("trace.ftrace", Buffer.from(clean)),
  };
  const expected = text(clean, "systrace");
  for (const [name, content] of Object.entries(variants)) {
    assert.equal(text(content, "systrace"), expected, name);
  }
  for (const format of ["fxt", "folded"]) {
    assert.deepEqual(run(variants.utf16, format).bytes, run(clean, format).bytes, format);
  }
});

test("text that spans many read windows loses no line", () => {
  const lines = linesOf(text(asText(randomEvents(5)), "systrace"));
  const tooLong = `main-10 [000] 1.0: tracing_mark_write: B|10|${"x".repeat(3 << 20)}\n`;
  const many = `${lines.join("\n")}\n`.repeat(8);
  const { bytes, stderr } = run(many + tooLong + many, "systrace");
  assert.deepEqual(linesOf(bytes), linesOf(`${many}${tooLong.slice(0, 65_000)}\n${many}`));
  assert.match(stderr, /cut to 65,000 bytes \(1\)/);
  assert.doesNotMatch(stderr, /not events/);
});

test("slices are named by the mark's name alone", () => {
  const marks = ["B|10|H:[a1,2,0]#Outer|M62|k=v", "B|10|H:In|ner ", "E|10|", "E|10|M62"];
  const trace = asText(marks.map((mark, at) => markAt(1000 * 2 ** at, mark)));
  assert.equal(text(trace, "folded"), "H:Outer 5000\nH:Outer;H:In|ner 2000\n");
});

test("a cut raw file gives its whole pages, and a warning", () => {
  const events = randomEvents(6).map((event) => ({ ...event, cpu: 0 }));
  const whole = asHongMengPages(events);
  const timesOf = (bytes) => linesOf(bytes).map((line) => / (\d+\.\d+): /.exec(line)[1]);
  const { bytes, stderr } = run(whole.subarray(0, whole.length / 2), "systrace");
  const times = timesOf(bytes);
  assert.ok(times.length > events.length / 3 && times.length < events.length);
  assert.deepEqual(times, timesOf(asText(events)).slice(0, times.length));
  assert.match(stderr, /cut short/);
});

test("lost and undescribed events, and lines that are no events, are counted", () => {
  const raw = asLinuxPages([markAt(1000, "I|10|a"), markAt(2000, "I|10|b")]);
  const page = raw.indexOf(u64(1000));
  const size = raw.readUInt32LE(page + 8);
  u32(size + 0xc000_0000).copy(raw, page + 8);
  u64(77).copy(raw, page + 16 + size);
  raw.writeUInt16LE(9999, page + 20);
  const { bytes, stderr } = run(raw, "systrace");
  assert.equal(linesOf(bytes).length, 1);
  assert.match(stderr, /lost while recording \(77\)/);
  assert.match(stderr, /does not describe were left out \(1\)/);

  const remarks =
    "hello\n# entries-in-buffer/entries-written: 5/8   #P:4\nCPU:3 [LOST 120 EVENTS]\n";
  const said = run(remarks + asText([markAt(0, "E|10")]), "systrace").stderr;
  for (const pattern of [/lost while recording \(123\)/, /not events.* \(1\)/, /no begin \(1\)/]) {
    assert.match(said, pattern);
  }
});

test("--wakeup-as-waking renames only in a trace with no sched_waking", () => {
  const line = (name) => `a-1 [000] .... 1.000000: ${name}: comm=b pid=2 prio=3 target_cpu=000`;
  const renamed = (...names) =>
    linesOf(text(names.map(line).join("\n"), "systrace", "--wakeup-as-waking"));
  assert.deepEqual(
    renamed("sched_wakeup", "sched_wakeup_new"),
    ["sched_waking", "sched_wakeup_new"].map(line),
  );
  assert.deepEqual(
    renamed("sched_wakeup", "sched_waking"),
    ["sched_wakeup", "sched_waking"].map(line),
  );
});

test("names can neither forge a line nor end Perfetto's import", () => {
  const forger = { tid: 11, tgid: 10, name: "a-1 [0] 1.0: x:" };
  const mark = "B|10|a\n b-2 [000] 2.0: c: \x1b[2J</script>";
  const systrace = text(asHongMengPages([markAt(5e9, mark, forger)]), "systrace");
  assert.deepEqual(linesOf(systrace), [
    "a-1 [0] 1.0_ x:-11 ( 10) [000] .... 5.000000: tracing_mark_write: B|10|a b-2 [000] 2.0: c: [2J<\\/script>",
  ]);
});

test("calls become marks that give the same stacks again", () => {
  const trace = fixture("art", "app-startup.trace");
  const systrace = convert(trace, "systrace").path;
  const stacks = (path) => linesOf(convert(path, "folded", ["--measure", "wall"]).bytes).sort();
  assert.ok(stacks(trace).length > 10);
  assert.deepEqual(stacks(systrace), stacks(trace));
});

const SAMPLES = profilerBlock(
  1,
  perfData({
    maps: [{ start: 0x1000, size: 0x1000, path: "/a.so" }],
    samples: [[0x1100], [0x1100]],
  }),
);

test("embedded samples join the events' timeline, on the events' clock", () => {
  const asleep = 500e9;
  const events = [markAt(asleep, "B|10|H:Draw"), markAt(asleep + 9000, "E|10")];
  const file = joined(asProfilerFile(events, [asleep + 1, 1]), SAMPLES);
  const begins = linesOf(text(file, "systrace")).filter((line) => line.includes("B|"));
  assert.equal(begins.length, 3);
  assert.match(
    begins[1],
    /^made \(cpu-clock\)-\d+ .* 500\.000001: tracing_mark_write: B\|7\|\[a\.so\]$/,
  );
  assert.match(text(file, "folded"), /a\.so\]? 2\n$/);

  // Nothing shows that these are on another clock: the first event may have come late.
  for (const clocks of [undefined, [1, 1]]) {
    assert.equal(
      linesOf(text(joined(asProfilerFile(events, clocks), SAMPLES), "systrace")).filter((line) =>
        line.includes("B|"),
      ).length,
      3,
    );
  }

  assert.match(run(joined(asProfilerFile(events), SAMPLES), "fxt").stderr, /no clock readings/);

  const apart = joined(asProfilerFile(events, [asleep, asleep]), SAMPLES);
  const { bytes, stderr } = run(apart, "systrace");
  assert.equal(linesOf(bytes).length, 2);
  assert.match(stderr, /on another clock.* \(2\)/);
  assert.ok(run(apart, "fxt").bytes.includes("[a.so]"));
});

test("an OHOSPROF file converts with only samples, a bad recording, or no length", () => {
  assert.match(text(SAMPLES, "folded"), /a\.so\]? 2\n$/);
  const events = readFileSync(fixture("hitrace", "frame.htrace"));
  const expected = linesOf(convert(fixture("hitrace", "frame.ftrace"), "systrace").bytes);
  const { bytes, stderr } = run(
    joined(events, profilerBlock(1, joined("not perf.data"))),
    "systrace",
  );
  assert.deepEqual(linesOf(bytes), expected);
  assert.match(stderr, /a part of the file gave nothing/);
  u64(1024).copy(events, 8);
  assert.deepEqual(linesOf(text(events, "systrace")), expected);
});

test("a trace with nothing to convert says why", () => {
  const reasons = [
    [
      /only data of: memory-plugin\n.*SmartPerf/,
      profilerBlock(0, pluginMessage("memory-plugin", "x")),
    ],
    [/has no events\n.*hitrace -t/, "# tracer: nop\n#\n"],
    [/no event formats/, asHongMengPages([]).subarray(0, 12)],
  ];
  for (const [reason, content] of reasons) {
    const { status, stderr } = tracemill([
      "convert",
      saved(content),
      "--to",
      "systrace",
      "-o",
      "-",
    ]);
    assert.equal(status, 1);
    assert.match(stderr, reason);
  }
});

test("hitrace_converter.py's flags work", () => {
  const outputs = [
    ["-b", "frame-linux.sys"],
    ["-t", "frame.ftrace"],
  ].map(([flag, name]) =>
    linesOf(tracemill(["convert", flag, fixture("hitrace", name), "-o", "-"]).stdout),
  );
  assert.ok(outputs[0].length > 50);
  assert.deepEqual(outputs[0], outputs[1]);
});
