// Makes branch lists, LBR recordings and simpleperf reports, with encoders of its own.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { seeded } from "../node/support/etm/machine.mjs";
import { assemble, CODE_ADDRESS, call, maybe, repeat, work } from "../node/support/etm/program.mjs";
import { lbrRecording, runThreads } from "../node/support/etm/recording.mjs";
import { joined, u8, u16, u32 } from "../node/support/fields.mjs";
import { replaySamples } from "./perf_data.mjs";

const LARGE = 100e6;
const PROGRAM = { path: "/system/bin/app", start: 0x55_0001_1000n };
const [LAYERS, WIDTH] = [24, 125];

const range = (length, make) => Array.from({ length }, (_, index) => make(index));
/** A number below `limit`, mostly a small one. */
const skewed = (random, limit, power = 3) => Math.floor(limit * random() ** power);

function varint(value) {
  const bytes = [];
  for (; value >= 128; value = Math.floor(value / 128)) bytes.push(128 + (value % 128));
  return [...bytes, value];
}

const number = (field, value) => [field * 8, ...varint(value)];
const nested = (field, bytes) => [field * 8 + 2, ...varint(bytes.length)].concat(bytes);
const text = (field, value) => nested(field, [...Buffer.from(value)]);
const sized = (bytes) => joined(u32(bytes.length), Buffer.from(bytes));

function saveProgram(folder, image) {
  mkdirSync(join(folder, "symbols"));
  writeFileSync(join(folder, "symbols", "app"), image.file);
  return join(folder, "symbols");
}

/** The ETM lists of many devices, a message each, in no order, as simpleperf writes them. */
export function makeList(folder, scale, seed) {
  const [STARTS, RUNS_A_START, LONGEST, PER_MESSAGE] = [20_000, 64, 150, 1e6];
  const random = seeded(seed);
  // Any outcomes fit a row of conditions, and each outcome ends one range.
  const conditions = range(STARTS + LONGEST, () => maybe(0.5, work(1)));
  const image = assemble({ ...PROGRAM, functions: { main: conditions } });
  const runs = new Map();
  const runOf = (key) => {
    if (!runs.has(key)) {
      const length = 1 + skewed(random, random() < 0.03 ? LONGEST : 48, 1.5);
      const bits = range(Math.ceil(length / 8), () => Math.floor(random() * 256));
      bits[bits.length - 1] >>= -length & 7;
      runs.set(key, { length, fields: [...nested(1, bits), ...number(2, length)] });
    }
    return runs.get(key);
  };

  const path = join(folder, "list.data");
  writeFileSync(path, joined("simpleperf:EtmBranchList", u32(1), u8(0)));
  let ranges = 0;
  for (let left = LARGE * scale; left > 0; ) {
    const binary = [...text(1, image.path), ...text(2, image.buildId.toString("hex"))];
    while (binary.length < Math.min(left, PER_MESSAGE)) {
      const at = skewed(random, STARTS, 2);
      const start = number(1, CODE_ADDRESS + 8 * at);
      for (const run of new Set(
        range(1 + skewed(random, 80), () => skewed(random, RUNS_A_START)),
      )) {
        const { length, fields } = runOf(at * RUNS_A_START + run);
        const count = 1 + skewed(random, 1000, 8);
        start.push(...nested(2, [...fields, ...number(3, count)]));
        ranges += length * count;
      }
      binary.push(...nested(3, start));
    }
    appendFileSync(path, sized(nested(2, binary)));
    left -= binary.length;
  }
  return { path, symbols: saveProgram(folder, image), ranges };
}

/** Samples of 32 branches, of a program of 3,000 functions. */
export function makeLbr(folder, scale, seed) {
  const [DEPTH, SAMPLE_SIZE] = [32, 816];
  const random = seeded(seed);
  const nameOf = (layer, at) => `f${layer}_${at}`;
  const functions = { main: [repeat(60, ...range(WIDTH, (at) => call(nameOf(0, at))))] };
  for (let layer = 0; layer < LAYERS; layer++) {
    const callee = () => (layer + 1 < LAYERS ? call(nameOf(layer + 1, skewed(random, WIDTH))) : []);
    for (let at = 0; at < WIDTH; at++) {
      const calls = range(4, () => maybe(0.24, work(2), callee()));
      functions[nameOf(layer, at)] = [work(3), repeat(2, maybe(0.5, work(4))), ...calls];
    }
  }
  const image = assemble({ ...PROGRAM, functions });
  const threads = runThreads([image], ["main"], { seed, interruptChance: 0 });
  const [once, path] = ["once.data", "perf.data"].map((name) => join(folder, name));
  writeFileSync(once, lbrRecording([image], threads, { period: 37, depth: DEPTH }).bytes);
  const samples = Math.round((LARGE * scale) / SAMPLE_SIZE);
  replaySamples(once, path, samples);
  return { path, symbols: saveProgram(folder, image), samples, ranges: samples * (DEPTH - 1) };
}

/** What Android Studio exports: 8 threads, on 100,000 stacks of 3,000 functions in 4 files. */
export function makeReport(folder, scale, seed) {
  const [STACKS, THREADS, FILES, PID, PERIOD] = [100_000, 8, 4, 4242, 250_000];
  const random = seeded(seed);
  const callees = range(LAYERS * WIDTH, () => range(4, () => skewed(random, WIDTH, 1.5)));
  const stacks = range(STACKS, () => {
    const places = [];
    for (let [layer, at] = [0, 0]; layer < LAYERS && (layer < 8 || random() > 0.06); layer++) {
      const [name, site] = [layer * WIDTH + at, skewed(random, 4, 6)];
      const fields = [number(1, 0x100000 + 512 * name + 36 * site), number(2, name % FILES)];
      places.unshift(nested(3, [...fields.flat(), ...number(3, Math.floor(name / FILES))]));
      at = callees[name][site];
    }
    return [...number(2, PID + skewed(random, THREADS)), ...places.flat(), ...number(4, PERIOD)];
  });

  const path = join(folder, "report.trace");
  writeFileSync(path, joined("SIMPLEPERF", u16(1), sized(nested(5, text(1, "cpu-clock")))));
  let samples = 0;
  for (let left = LARGE * scale; left > 0; ) {
    const entries = range(500, () => {
      const time = number(1, 5e12 + PERIOD * samples++);
      return sized(nested(1, time.concat(stacks[skewed(random, STACKS)])));
    });
    const bytes = Buffer.concat(entries);
    appendFileSync(path, bytes);
    left -= bytes.length;
  }
  const files = range(FILES, (file) => {
    const names = range((LAYERS * WIDTH) / FILES, (at) => text(3, `app::Part${file}::step${at}()`));
    return nested(3, [...number(1, file), ...text(2, `/app/libpart${file}.so`), ...names.flat()]);
  });
  const threads = range(THREADS, (at) =>
    nested(4, [...number(1, PID + at), ...number(2, PID), ...text(3, `worker ${at}`)]),
  );
  appendFileSync(path, joined([...files, ...threads].map(sized), u32(0)));
  return { path, samples };
}
