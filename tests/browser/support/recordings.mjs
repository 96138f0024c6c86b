import { join } from "node:path";
import { convert, fixture, tempFolder } from "../../node/support/command.mjs";
import { classicTrace } from "../../node/support/made_art.mjs";

export const SAMPLES = {
  input: fixture("perf", "lantern.data"),
  symbols: [fixture("perf", "symbols", "lantern")],
};
export const ETM = {
  input: fixture("etm", "threads-wide-framed.perf.data"),
  symbols: [fixture("etm", "symbols")],
};
export const ART = { input: fixture("art", "app-startup.trace"), symbols: [] };
export const HITRACE = { input: fixture("hitrace", "gallery-scroll.sys"), symbols: [] };

/** What the command makes of a recording. */
export function byCommand({ input, symbols = [] }, format, args = []) {
  return convert(input, format, [...symbols.flatMap((path) => ["--symbols", path]), ...args]).bytes;
}

export function fileOf(name, content) {
  return join(tempFolder({ [name]: content }), name);
}

function traceOf(name, functions, steps) {
  const methods = functions.map((method) => ["app.Job", method, "()V", "Job.java"]);
  return fileOf(name, classicTrace(methods, steps));
}

/** In µs: main 0-110, load 10-60 with parse 20-30 and 40-50, draw 70-100 with parse 80-90. */
export function smallTrace(name = "small.trace") {
  const steps = [0, 1, 2, ~2, 2, ~2, ~1, 3, 2, ~2, ~3, ~0];
  return traceOf(name, ["main", "load", "parse", "draw"], steps);
}

/** `main` calls `tick` so many times. */
export function longTrace(calls) {
  const steps = new Int8Array(2 * calls + 2).map((_, at) => (at % 2 === 1 ? 1 : ~1));
  steps[0] = 0;
  steps[steps.length - 1] = ~0;
  return traceOf("long.trace", ["main", "tick"], steps);
}

/** `main` calls each of `f0`, `f1` and so on once. */
export function wideTrace(count) {
  const names = Array.from({ length: count }, (_, at) => `f${at}`);
  const steps = names.flatMap((_, at) => [at + 1, ~(at + 1)]);
  return traceOf("wide.trace", ["main", ...names], [0, ...steps, ~0]);
}
