// Schedules threads on CPUs, and writes their ETM trace or their LBR samples as simpleperf would.
import { joined, u32, u64, zeros } from "../fields.mjs";
import { record } from "../made_perf.mjs";
import { addressOf, run, seeded } from "./machine.mjs";
import { framed, Tracer } from "./packets.mjs";
import { CODE_OFFSET } from "./program.mjs";

export const PID = 4242;
const START = 5_000_000_000;
const SWITCH_NANOSECONDS = 900;
const [MMAP, COMM, FORK, SAMPLE, AUX, ITRACE_START, AUXTRACE_INFO, AUXTRACE] = [
  1, 3, 7, 9, 11, 12, 70, 71,
];
const [IN_KERNEL, IN_USER] = [1, 2];
const WITH_TIME_AND_CPU = 0x87; // IP, TID, TIME, CPU
const WITH_BRANCHES = 0x800;
const ETM_PMU = 8;

const traceId = (cpu) => 0x10 + 2 * cpu;

/** Runs each of `entries` as a thread: `{tid, name, steps, calls}`. */
export function runThreads(images, entries, { seed = 1, interruptChance = 0.002 } = {}) {
  const random = seeded(seed);
  return entries.map((name, at) => ({
    tid: PID + at,
    name,
    ...run(images, name, random, interruptChance),
  }));
}

/** Cuts the threads into stays on a CPU, each of which ends in an exception. */
function schedule(threads, { cpus, kernel, seed }, trace) {
  const random = seeded(seed + 1000);
  const waiting = threads.map(({ tid, steps }) => ({ tid, steps, done: 0, ready: START }));
  const free = Array(cpus).fill(START);
  const stays = [];
  while (waiting.length > 0) {
    const thread = waiting.sort((a, b) => a.ready - b.ready)[0];
    const first = thread.done;
    while (++thread.done < thread.steps.length) {
      if (!kernel && thread.steps[thread.done - 1].exception && random() < 0.3) break;
    }
    const cpu = Math.floor(random() * cpus);
    const start = Math.max(thread.ready, free[cpu]) + SWITCH_NANOSECONDS;
    const stay = { tid: thread.tid, cpu, start };
    Object.assign(stay, trace(stay, thread.steps.slice(first, thread.done)));
    [thread.ready, free[cpu]] = [stay.end, stay.end];
    stays.push(stay);
    if (thread.done === thread.steps.length) waiting.shift();
  }
  return stays.sort((a, b) => a.end - b.end);
}

/**
 * An ETM recording. Beside those of a Tracer, the options are `cpus`, `systemWide` (long blocks with
 * many threads), `keeps(block)` (whether its bytes are saved), `kind` and `magic` (of AUXTRACE_INFO),
 * `more` records, and `sampledPmu`, of a second event that samples the start of each stay.
 * Gives its `bytes`, the times of its `start` and `end`, and the number of `stays`.
 */
export function etmRecording(images, threads, given = {}) {
  const kernel = images.some(({ start }) => start >= 2n ** 63n);
  const options = { cpus: 2, seed: 1, timestamps: true, keeps: () => true, kernel, ...given };
  const tracers = Array.from({ length: options.cpus }, () => new Tracer(options));
  const stays = schedule(threads, options, ({ tid, cpu, start }, steps) => {
    const tracer = options.systemWide ? tracers[cpu] : new Tracer(options);
    const end = tracer.trace(tid, steps, start);
    return {
      end,
      ip: addressOf(steps[0].first),
      packets: tracer.packets.splice(0).map((packet) => ({ ...packet, cpu })),
    };
  });
  const groups = !options.systemWide
    ? stays.map((stay) => [stay])
    : options.raw
      ? tracers.map((_, cpu) => stays.filter((stay) => stay.cpu === cpu))
      : [stays];
  const written = Array(options.cpus).fill(0);
  const blocks = groups
    .filter((group) => group.length > 0)
    .map((group, number) => {
      const bytes = bytesOf(group, options);
      const { cpu, tid, end } = group.at(-1);
      const start = Math.min(...group.map((stay) => stay.start));
      const offset = written[cpu];
      written[cpu] += bytes.length;
      const padded = Buffer.concat([bytes], (bytes.length + 7) & ~7);
      const payload = [
        record(AUXTRACE, 0, u64(padded.length, offset, 0), u32(cpu, 0, cpu, 0)),
        padded,
      ];
      return joined(
        record(ITRACE_START, 0, u32(PID, tid), sampleId(tid, start, cpu)),
        record(AUX, 0, u64(offset, bytes.length, options.raw ? 0x100 : 0), sampleId(tid, end, cpu)),
        options.keeps(number) ? payload : [],
      );
    });
  const data = [
    unitRecord(options),
    ...taskRecords(images, threads),
    ...blocks,
    ...(given.more ?? []),
  ];
  const events = [{ pmu: ETM_PMU, fields: WITH_TIME_AND_CPU, event: "cs-etm" }];
  if (options.sampledPmu !== undefined) {
    // Samples with no id belong to the first event.
    events.unshift({ pmu: options.sampledPmu, fields: WITH_TIME_AND_CPU, event: "cpu-cycles" });
    for (const { ip, tid, start, cpu } of stays)
      data.push(record(SAMPLE, IN_USER, u64(ip), sampleId(tid, start, cpu)));
  }
  return {
    bytes: fileOf(images, events, data),
    stays: stays.length,
    start: Math.min(...stays.map((stay) => stay.start)),
    end: stays.at(-1).end,
  };
}

function bytesOf(stays, { raw }) {
  const packets = stays.flatMap((stay) => stay.packets).sort((a, b) => a.time - b.time);
  if (raw) return Buffer.from(packets.flatMap(({ bytes }) => bytes));
  return framed(packets.flatMap(({ cpu, bytes }) => bytes.map((byte) => [traceId(cpu), byte])));
}

function unitRecord({ cpus, raw, timestamps, returnStack, speculation, kind = 3, magic }) {
  const config = (raw ? 0x8080 : 0x40) | (timestamps ? 0x800 : 0) | (returnStack ? 0x1000 : 0);
  const units = Array.from({ length: cpus }, (_, cpu) => {
    const words = [config, traceId(cpu), 0x28000ea1, 0x4100f420, 0x1088, speculation ? 64 : 0, 0];
    if (raw) words.push(0x47705a13);
    return joined(Buffer.alloc(8, magic ?? (raw ? 0x50 : 0x40)), u64(cpu, words.length, ...words));
  });
  return record(AUXTRACE_INFO, 0, u64(kind, 1), u32(cpus, ETM_PMU), u64(0), ...units);
}

/**
 * A recording that samples every `period`th taken branch. Also gives the `samples`, newest first.
 * `branchType` is the event's branch_sample_type, and `extra` the words of an entry to put second.
 */
export function lbrRecording(images, threads, options = {}) {
  const { period = 23, depth = 16, branchType = 0, extra = [] } = options;
  const samples = threads.flatMap(({ tid, steps }) => {
    const taken = steps.filter(({ isTaken, op }) => isTaken && op !== "isb");
    const entries = taken.map(({ first, count, next }) => ({
      from: { ...first, at: first.at + count - 1 },
      to: next,
    }));
    return entries.flatMap((_, at) =>
      at >= depth && at % period === 0
        ? { tid, entries: entries.slice(at - depth, at).reverse() }
        : [],
    );
  });
  const records = samples.map(({ tid, entries }, at) => {
    const stack = entries.flatMap(({ from, to }) => [addressOf(from), addressOf(to), 0]);
    stack.splice(3, 0, ...extra);
    const ip = u64(addressOf(entries[0].to));
    return record(
      SAMPLE,
      IN_USER,
      ip,
      sampleId(tid, START + 1000 * at, 0),
      u64(stack.length / 3, ...stack),
    );
  });
  const event = {
    pmu: 0,
    fields: WITH_TIME_AND_CPU | WITH_BRANCHES,
    event: "cpu-cycles",
    branchType,
  };
  return { bytes: fileOf(images, [event], [...taskRecords(images, threads), ...records]), samples };
}

function taskRecords(images, threads) {
  const trailer = sampleId(PID, 0, 0);
  const maps = images.map(({ start, size, path }) => {
    const [mode, pid, offset] =
      start >= 2n ** 63n
        ? [IN_KERNEL, -1, path.endsWith("]") ? 0 : start]
        : [IN_USER, PID, CODE_OFFSET];
    return record(MMAP, mode, u32(pid, pid), u64(start, size, offset), padded(path), trailer);
  });
  const names = threads.flatMap(({ tid, name }) => [
    ...(tid === PID ? [] : [record(FORK, 0, u32(PID, PID, tid, PID), u64(0), trailer)]),
    record(COMM, 0, u32(PID, tid), padded(name), trailer),
  ]);
  return [...names, ...maps];
}

function fileOf(images, events, records) {
  const data = Buffer.concat(records);
  const attributes = events.map(({ pmu, fields, branchType = 0 }) =>
    joined(u32(pmu, 96), u64(0, 1, fields, 0, 1 << 18), zeros(24), u64(branchType, 0, 0, 0, 0)),
  );
  const attribute = Buffer.concat(attributes);
  const types = events.map(({ event, pmu }) => `${event},${pmu},0`).join("\n");
  const buildIds = images.map(({ start, path, buildId }) =>
    record(
      67,
      start >= 2n ** 63n ? IN_KERNEL : IN_USER,
      u32(-1),
      buildId,
      zeros(4),
      padded(path, 64),
    ),
  );
  const features = [
    joined(buildIds),
    joined(u32(64), padded("aarch64", 64)),
    joined(`event_type_info\0${types}\0clockid\0monotonic\0recording_process\0${PID}\0`),
  ];
  const start = 104 + attribute.length;
  let at = start + data.length + 16 * features.length;
  const table = features.map(({ length }) => {
    at += length;
    return u64(at - length, length);
  });
  return joined(
    ["PERFILE2", u64(104, attributes[0].length, 104, attribute.length, start, data.length, 0, 0)],
    [u64((1 << 2) | (1 << 6), 0, 1 << 1, 0), attribute, data],
    table,
    features,
  );
}

const sampleId = (tid, time, cpu) => joined(u32(PID, tid), u64(time, cpu));

function padded(text, unit = 8) {
  return Buffer.concat([Buffer.from(text)], (Buffer.byteLength(text) | (unit - 1)) + 1);
}
