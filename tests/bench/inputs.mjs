// The benchmark's inputs. Each is made once, by a generator that also knows its totals.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { countStoppedUnseen, repeatTrace, writeProfilerFile } from "./hitrace_data.mjs";
import { commandOf } from "./jobs.mjs";
import { makeLbr, makeList, makeReport } from "./made_inputs.mjs";
import { countSamples, replaySamples } from "./perf_data.mjs";
import { repeatSamples } from "./pprof_data.mjs";

const sum = (numbers) => Object.values(numbers).reduce((a, b) => a + b, 0);
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

export class Inputs {
  /** `generators` is the folder of the programs that make the inputs. */
  constructor({ folder, generators, seed }) {
    Object.assign(this, { folder, generators, seed });
    mkdirSync(folder, { recursive: true });
  }

  /** `kind` is one of those in jobs.mjs. A `scale` of 1 is the large input. */
  get(kind, scale) {
    const name = scale === 1 ? kind : `${kind}-x${scale}`;
    const folder = join(this.folder, name);
    const described = `${folder}.json`;
    if (!existsSync(described)) {
      console.error(`Making ${name}`);
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(folder);
      writeFileSync(described, JSON.stringify(this.#make(kind, scale, folder)));
    }
    const input = readJson(described);
    return { kind, name, size: statSync(input.path).size, ...input };
  }

  #make(kind, scale, folder) {
    if (kind === "fp" || kind === "dwarf") return this.#samples(kind, scale, folder);
    const make = { list: makeList, lbr: makeLbr, report: makeReport }[kind];
    if (make) return make(folder, scale, Number(this.seed));
    if (kind === "lbr-list") return this.#lbrList(scale, folder);
    if (kind === "pprof") return this.#profile(scale, folder);
    if (kind === "art") return this.#art(scale, folder);
    return kind === "etm" ? this.#etm(scale, folder) : this.#hitrace(kind, scale, folder);
  }

  #samples(kind, scale, folder) {
    const path = join(folder, "perf.data");
    if (scale === 1) {
      this.#generate("make-perf-recording", kind, folder);
      return { path, symbols: join(folder, "symfs"), samples: countSamples(path) };
    }
    const { symbols, ...large } = this.get(kind, 1);
    const samples = Math.round(large.samples * scale);
    replaySamples(large.path, path, samples);
    return { path, symbols, samples };
  }

  /** A list takes half the bytes of its recording. */
  #lbrList(scale, folder) {
    const { path: recording, symbols, ranges } = makeLbr(folder, 2 * scale, Number(this.seed));
    const path = join(folder, "list.data");
    const [node, ...job] = commandOf({ path: recording, symbols }, "branch-list", path);
    execFileSync(node, job);
    rmSync(recording);
    return { path, symbols, ranges };
  }

  /** The profile of fp, unpacked. A larger one has the same samples several times. */
  #profile(scale, folder) {
    const recording = this.get("fp", Math.min(scale, 1));
    const path = join(folder, "profile.pb");
    const [node, ...job] = commandOf(recording, "pprof", path);
    execFileSync(node, job, { stdio: "ignore" });
    const rounds = Math.ceil(scale);
    repeatSamples(path, rounds);
    return { path, samples: rounds * recording.samples };
  }

  #art(scale, folder) {
    const path = join(folder, "art.trace");
    const made = this.#generate("make-art-trace", "--mb", 100 * scale, "--seed", this.seed, path);
    return { path, slices: sum(JSON.parse(made).entries) };
  }

  #hitrace(kind, scale, folder) {
    const path = join(folder, "hitrace");
    const linesPath = join(folder, "lines");
    const rounds = Math.ceil(scale);
    const megabytes = ((kind === "text" ? 100 : 50) * scale) / rounds;
    const shape = ["--kind", kind === "ohosprof" ? "linux" : kind, "--mb", megabytes];
    const made = this.#generate(
      "make-hitrace",
      ...shape,
      "--seed",
      this.seed,
      "--expected",
      linesPath,
      path,
    );
    const lines = readFileSync(linesPath, "latin1");
    rmSync(linesPath);
    if (kind === "ohosprof") writeProfilerFile(path, lines, rounds);
    else if (rounds > 1) repeatTrace(kind, path, lines, rounds);
    const { events, marks } = JSON.parse(made);
    const slices = rounds * marks.B;
    const endMarks = rounds > 1 ? slices : marks.E;
    const lostSwitches = (rounds - 1) * countStoppedUnseen(lines);
    return { path, slices, endMarks, switches: rounds * events.sched_switch, lostSwitches };
  }

  #etm(scale, folder) {
    const maker = join("make-etm-recording", "make-etm-recording");
    this.#generate(maker, "bulk", "--megabytes", 52 * scale, "--seed", this.seed, "-o", folder);
    const truth = readJson(join(folder, "truth.json"));
    const exceptions = sum(Object.values(truth.exceptions).map(sum));
    return {
      path: join(folder, "perf.data"),
      symbols: join(folder, "symbols"),
      autofdo: join(folder, "autofdo.txt"),
      bolt: join(folder, "bolt.txt"),
      instructions: truth.instructions,
      exceptions,
      slices: sum(Object.values(truth.calls).map(sum)) + exceptions,
    };
  }

  #generate(generator, ...args) {
    const program = join(this.generators, generator);
    if (!existsSync(program)) {
      throw new Error(`There is no ${program}. Name the generators' folder with --generators.`);
    }
    return execFileSync(program, args.map(String), { stdio: ["ignore", "pipe", "inherit"] });
  }
}
