// npm run fuzz [-- [--seconds N | --brief] [TARGET...]]
// Runs each target in turn, or all of them, for five minutes. What a target learns stays in
// build/fuzzing/TARGET for its next run. --brief is for CI: a fixed seed, and a few hundred inputs.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { configure, ninja } from "./lib/cmake.mjs";
import { ROOT } from "./lib/paths.mjs";
import { capture, Failure, main, say } from "./lib/run.mjs";
import { setUpToolchain } from "./setup/toolchain.mjs";

const WORK = join("build", "fuzzing");
const BRIEF = ["-seed=1", "-runs=300"];
const ALWAYS = [
  "-timeout=60",
  "-rss_limit_mb=2048",
  "-malloc_limit_mb=256",
  // Leaks are still reported at the end. To look after each input would take most of the time.
  "-detect_leaks=0",
];

/** Makes a folder of a target's work anew, unless it is to be kept.
 * @param {string} target
 * @param {string} name */
function folderOf(target, name, keep = false) {
  const folder = join(ROOT, WORK, target, name);
  if (!keep) rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

/**
 * Returns whether the target ran to its end without a finding.
 * @param {string} fuzzer
 * @param {string} target
 * @param {number | undefined} seconds Undefined for a brief run.
 * @param {NodeJS.ProcessEnv} env
 */
function fuzz(fuzzer, target, seconds, env) {
  const seeds = folderOf(target, "seeds");
  capture(fuzzer, [`--target=${target}`, `--seeds=${seeds}`], { env });
  if (readdirSync(seeds).length === 0) throw new Failure(`No fixture is a seed for ${target}`);
  const corpus = seconds ? folderOf(target, "corpus", true) : folderOf(target, "brief");
  const args = [
    ...[`--target=${target}`, `-artifact_prefix=${join(WORK, target)}/`, ...ALWAYS],
    ...(seconds ? [`-max_total_time=${seconds}`, "-entropic_scale_per_exec_time=1"] : BRIEF),
    ...[corpus, seeds],
  ];
  const run = spawnSync(fuzzer, args, { cwd: ROOT, env, encoding: "latin1", maxBuffer: 1 << 28 });
  const lines = run.stderr.split("\n");
  if (run.status !== 0) {
    console.error(lines.filter((line) => !/^(#\d|INFO|Base64|\tNEW_FUNC)/.test(line)).join("\n"));
    say(`${target}: a finding. To see it again: ${fuzzer} --target=${target} FILE`);
    return false;
  }
  const coverage = /DONE +cov: (\d+)/.exec(run.stderr)?.[1];
  say(`${target}: ${lines.find((line) => line.startsWith("Done "))}, ${coverage} edges`);
  return true;
}

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { seconds: { type: "string", default: "300" }, brief: { type: "boolean" } },
    allowPositionals: true,
  });
  if (!/^[1-9]\d*$/.test(values.seconds)) throw new Failure("--seconds takes a whole number");
  const toolchain = await setUpToolchain();
  const folder = await configure(values.brief ? "native" : "fuzz", toolchain);
  say("Compiling the fuzzer, with ASan and UBSan");
  ninja(folder, ["fuzzer"], toolchain);

  const fuzzer = join(folder, "fuzzer");
  const env = { UBSAN_OPTIONS: "print_stacktrace=1", ...toolchain.env };
  const all = capture(fuzzer, ["--list"], { env }).split("\n");
  const unknown = positionals.find((name) => !all.includes(name));
  if (unknown) throw new Failure(`There is no target ${unknown}. Choose from: ${all.join(", ")}`);
  const seconds = values.brief ? undefined : Number(values.seconds);
  const targets = positionals.length > 0 ? positionals : all;
  const failed = targets.filter((target) => !fuzz(fuzzer, target, seconds, env));
  if (failed.length > 0) throw new Failure(`Findings in: ${failed.join(", ")}`);
});
