// node tests/peers/perfetto.mjs CORPUS [PATTERN]
//
// Converts each case of CORPUS/hitrace and CORPUS/art to FXT and systrace, and loads both with
// Perfetto's trace_processor, which must be on PATH. Perfetto drops much without an error, so its
// counts are compared with the case's expected values too. PATTERN chooses cases by name.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { convert } from "../node/support/command.mjs";

/** Their marks or thread ids are malformed on purpose. They must load, but may count errors. */
const MALFORMED = ["hm-all-formats", "linux-all-formats", "linux-kernel-pages"];

// Slices with a category come from kernel events. Samples beside marks have tids of their own.
const SLICES =
  "select count(*) from slice s left join thread_track k on k.id = s.track_id left join thread t using (utid)";
const COUNTERS = "select count(*) from counter c join counter_track k on k.id = c.track_id";
const QUERIES = {
  errors: "select total(value) from stats where severity in ('error', 'data_loss')",
  slices: `${SLICES} where ifnull(category, '') = '' and ifnull(tid, 0) < 10000000`,
  allSlices: SLICES,
  sampleSlices: `${SLICES} where tid >= 10000000`,
  unfinished: `${SLICES} where dur < 0`,
  kernelInstants: `${SLICES} where category = 'ftrace'`,
  schedulerSlices: "select count(*) from sched",
  // Two threads at once on one CPU, or one thread shown twice, would mean a wrong record.
  overlaps:
    "select count(*) from (select ts + dur > lead(ts) over (partition by ucpu order by ts, id) as bad from sched) where bad",
  splitThreads: "select count(tid) - count(distinct tid) from thread where tid != 0",
  counterValues: `${COUNTERS} where type in ('atrace_counter', 'fuchsia_counter', 'cpu_frequency', 'cpu_idle', 'clock_frequency')`,
};

function load(path) {
  const columns = Object.values(QUERIES).map((query, at) => `(${query}) as c${at}`);
  const run = spawnSync("trace_processor", [path, "-Q", `select ${columns}`], { encoding: "utf8" });
  if (run.status !== 0) throw new Error(`trace_processor: ${run.error?.message ?? run.stderr}`);
  const row = run.stdout.trim().split("\n").at(-1).split(",");
  return Object.fromEntries(Object.keys(QUERIES).map((name, at) => [name, Number(row[at])]));
}

function eventsOf(text) {
  return [...text.matchAll(/^[^#].*? \d+\.\d+: (\w+):(?: (.*))?$/gm)].map(
    ([, name, body = ""]) => ({ name, body }),
  );
}

/** A second start of an async slice that is open adds nothing. */
function countAsyncSlices(marks) {
  const open = new Set();
  let count = 0;
  for (const mark of marks) {
    const [, letter, key] = /^([SF])\|(\d+\|[^|]+\|-?\d+)(\||$)/.exec(mark) ?? [];
    if (letter === "F") open.delete(key);
    if (letter === "S" && !open.has(key)) count += 1;
    if (letter === "S") open.add(key);
  }
  return count;
}

function expectOfEvents(events, hasSamples) {
  const count = (names, pattern = /^/) =>
    events.filter(({ name, body }) => names.includes(name) && pattern.test(body)).length;
  const MARK = ["tracing_mark_write"];
  const marks = events.filter(({ name }) => MARK.includes(name)).map(({ body }) => body);
  const slices = count(MARK, /^[BING]\|\d+\|/) + countAsyncSlices(marks);
  const counterMarks = count(MARK, /^C\|\d+\|[^|]+\|-?\d+(\||$)/);
  const plainText = marks.length - counterMarks - count(MARK, /^([BINGHSF]\|\d+\||E(\||$))/);
  const kernelCounters = count(["cpu_frequency", "cpu_idle", "clock_set_rate"]);
  const scheduling = count(["sched_switch", "sched_waking", "sched_wakeup", "sched_wakeup_new"]);
  const counterValues = counterMarks + kernelCounters;
  return {
    systrace: { slices, counterValues, schedulerSlices: count(["sched_switch"]) },
    fxt: {
      slices: slices + plainText,
      sampleSlices: (found) => found > 0 === hasSamples,
      counterValues,
      schedulerSlices: count(["sched_switch"], / next_pid=(?!0 )/), // Idle time is no slice here.
      kernelInstants: events.length - marks.length - kernelCounters - scheduling,
      unfinished: 0,
      overlaps: 0,
      splitThreads: 0,
    },
  };
}

/** Returns nothing for a case with no events. `written` gives Tracemill's own systrace. */
function expectOf(area, { expect }, folder, written) {
  if (area === "hitrace") {
    if (Object.keys(expect.events).length === 0) return undefined;
    const text = expect.systrace
      ? String(gunzipSync(readFileSync(join(folder, expect.systrace))))
      : written();
    return expectOfEvents(eventsOf(text), "perf_sha256" in expect);
  }
  if (expect.records === 0) return undefined;
  // How samples merge into slices is Tracemill's choice, so the corpus has no count for them.
  const slices = expect.entries
    ? Object.values(expect.entries).reduce(
        (sum, count) => sum + count,
        expect.unmatched.exits_without_entry ?? 0,
      )
    : eventsOf(written()).filter(({ body }) => body.startsWith("B|")).length;
  const counts = { allSlices: slices, unfinished: 0 };
  return { systrace: counts, fxt: counts };
}

function checkCase(area, folder, testCase) {
  const inputs = testCase.inputs.map((input) => join(folder, input));
  const expected = expectOf(area, testCase, folder, () =>
    String(convert(inputs, "systrace").bytes),
  );
  return Object.entries(expected ?? {}).map(([format, counts]) => {
    const found = load(convert(inputs, format).path);
    const isMalformed = format === "systrace" && MALFORMED.includes(testCase.name);
    const faults = Object.entries(isMalformed ? {} : { errors: 0, ...counts })
      .filter(([name, want]) =>
        typeof want === "function" ? !want(found[name]) : found[name] !== want,
      )
      .map(([name, want]) => `${name} is ${found[name]}, not ${want}`);
    const summary = `${found.allSlices} slices, ${found.schedulerSlices} scheduler slices, ${found.counterValues} counter values`;
    const verdict = faults.length > 0 ? "FAILED" : isMalformed ? "loaded" : "ok    ";
    console.log(
      `${verdict} ${area}/${testCase.name} as ${format}: ${faults.join("; ") || summary}`,
    );
    return faults.length === 0;
  });
}

const [corpus, pattern = ""] = process.argv.slice(2);
if (!corpus) {
  console.error("usage: node tests/peers/perfetto.mjs CORPUS [PATTERN]");
  process.exit(2);
}
const results = ["hitrace", "art"].flatMap((area) => {
  const folder = join(corpus, area);
  return JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"))
    .filter(({ name }) => new RegExp(pattern).test(`${area}/${name}`))
    .flatMap((testCase) => checkCase(area, folder, testCase));
});
const failed = results.filter((passed) => !passed).length;
console.log(`${results.length - failed} outputs passed, ${failed} failed`);
process.exitCode = failed > 0 || results.length === 0 ? 1 : 0;
