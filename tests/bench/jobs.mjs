// What is timed: Tracemill's command lines, the peers', and the ratios that are aimed at.
import { COMMAND } from "../node/support/command.mjs";

/** For each kind of input, the scale at which it is under 1 MB. */
export const SMALL = {
  fp: 0.004,
  dwarf: 0.004,
  art: 0.005,
  hm: 0.015,
  linux: 0.015,
  text: 0.008,
  ohosprof: 0.012,
  etm: 0.01,
  lbr: 0.008,
  list: 0.008,
  "lbr-list": 0.008,
  report: 0.006,
  pprof: 0.004,
};

const STACKS = ["pprof", "folded", "top", "fxt", "systrace"];
const BRANCHES = ["autofdo", "bolt", "branch-list"];
export const OUTPUTS = {
  fp: [...STACKS, "gecko"],
  dwarf: [...STACKS, "gecko"],
  art: STACKS,
  hm: STACKS,
  linux: STACKS,
  text: STACKS,
  ohosprof: STACKS,
  etm: [...STACKS, ...BRANCHES],
  lbr: [...STACKS, "gecko", ...BRANCHES],
  list: BRANCHES,
  "lbr-list": BRANCHES,
  report: [...STACKS, "gecko"],
  pprof: ["pprof", "folded", "top"],
};

/** `top` prints its output; the others write `output`. */
export function commandOf({ path, symbols }, format, output) {
  const job = format === "top" ? ["top", path] : ["convert", path, "--to", format, "-o", output];
  return [process.execPath, COMMAND, ...job, ...(symbols ? ["--symbols", symbols] : [])];
}

const NAMED_STACKS = ["--no-inline", "-F", "comm,tid,time,period,ip,sym"];
const inject = ({ path, symbols }, output) => {
  return ["simpleperf", "inject", "-i", path, "--symdir", symbols, "-o", output];
};

export const PEERS = {
  "perf script": ({ path }) => ["perf", "script", "-i", path, ...NAMED_STACKS],
  "perf 7 script": ({ path }) => ["perf-new", "script", "-i", path, ...NAMED_STACKS],
  dmtracedump: ({ path }) => ["dmtracedump", path],
  "Perfetto, load only": ({ path }) => ["trace_processor", path],
  "hitrace_converter.py": ({ kind, path }, output) => {
    return ["hitrace_converter.py", kind === "text" ? "-t" : "-b", path, "-o", output];
  },
  "simpleperf inject": inject,
  "simpleperf inject, list": (...job) => [...inject(...job), "--output", "branch-list"],
};

/** By input and output: the peer, and how many times as fast the large input is to go. */
export const TARGETS = {
  "fp pprof": ["perf script", 4],
  "dwarf pprof": ["perf 7 script", 2],
  "art top": ["dmtracedump", 2],
  "art pprof": ["dmtracedump", 1.5],
  "art fxt": ["Perfetto, load only", 5],
  "hm systrace": ["hitrace_converter.py", 20],
  "text systrace": ["hitrace_converter.py", 3],
  "text fxt": ["Perfetto, load only", 8],
  "etm autofdo": ["simpleperf inject", 6],
  "etm fxt": ["simpleperf inject", 5],
  "etm pprof": ["simpleperf inject", 5],
  "etm branch-list": ["simpleperf inject, list", 2],
};
