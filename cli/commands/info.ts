import { openFile } from "../../worker/node/outputs.js";
import type { BinaryReport, Report, Summary } from "../../worker/types.js";
import type { Command } from "../command.js";
import { jobFlags, jobOf } from "../job_flags.js";
import { grouped, table } from "../layout.js";
import { runToEnd } from "../run_job.js";
import { print, printable, tellDiagnostics } from "../terminal.js";

export const info: Command = {
  name: "info",
  usage: "INPUT [--symbols PATH]... [--json]",
  summary: "Says what a recording holds, and which of its binaries were found.",

  flags: (catalog) => [
    { name: "json", takes: "nothing", group: "Output", help: "Print the report as JSON." },
    ...jobFlags(catalog, ["summary"]),
  ],

  async run(args, engine) {
    const report = await runToEnd(engine, jobOf(args, engine.catalog, "summary"), openFile("-"));
    // The escapes that print adds are JSON's own.
    print(args.values.has("json") ? JSON.stringify(report, null, 2).split("\n") : describe(report));
    tellDiagnostics(report.diagnostics);
  },
};

function describe({ summaries, binaries, outputs }: Report): string[] {
  return [
    ...summaries.flatMap((summary) => [...describeSummary(summary), ""]),
    ...(binaries.length > 0 ? ["Binaries, heaviest first", ...describeBinaries(binaries), ""] : []),
    `Converts to: ${outputs.join(", ") || "nothing"}`,
  ];
}

function describeSummary(summary: Summary): string[] {
  const recorded = new Date(summary.unixTimeMs ?? Number.NaN);
  const rows: [string, string][] = [
    ["Format", summary.format],
    ["System", summary.system],
    ["Device", summary.device],
    ["Architecture", summary.architecture],
    ["Command", summary.command],
    ["App version", summary.appVersion],
    ["Recorded", recorded.toJSON() ?? ""],
    ["Clock", summary.clock],
    ["Duration", summary.durationNs > 0 ? duration(summary.durationNs) : ""],
    ["Threads", summary.threadCount > 0 ? grouped(summary.threadCount) : ""],
    ...summary.facts.map(({ label, value }): [string, string] => [label, value]),
  ];
  const known = rows
    .filter(([, value]) => value)
    .map(([label, value]) => [printable(label), value]);
  const events = summary.events.map(({ name, count }) => [grouped(count), name]);
  return [
    summary.file,
    ...table(known),
    ...(events.length > 0 ? ["", "Events", ...table(events, [0])] : []),
  ];
}

function duration(ns: number): string {
  return ns < 1e9 ? `${(ns / 1e6).toFixed(3)} ms` : `${(ns / 1e9).toFixed(3)} s`;
}

const STATUS: Record<BinaryReport["status"], string> = {
  missing: "missing",
  "in-recording": "in recording",
  found: "found",
  "found-by-name": "found by name",
  "wrong-build-id": "wrong build ID",
};

function describeBinaries(binaries: readonly BinaryReport[]): string[] {
  const total = binaries.reduce((sum, { weight }) => sum + weight, 0);
  const rows = binaries.flatMap((binary) => [
    [`${((100 * binary.weight) / (total || 1)).toFixed(1)}%`, STATUS[binary.status], binary.path],
    ...detailsOf(binary).map((detail) => ["", "", `  ${detail}`]),
  ]);
  return table(rows, [0]);
}

function detailsOf(binary: BinaryReport): string[] {
  const gives = [
    binary.hasNames && "names",
    binary.hasLines && "lines",
    binary.hasUnwindTables && "unwind tables",
    binary.hasCode && "code",
  ].filter(Boolean);
  const isWrong = binary.status === "wrong-build-id";
  const isFound = binary.status === "found" || binary.status === "found-by-name";
  return [
    !isFound && binary.buildId && `recorded build ID ${binary.buildId}`,
    isWrong && `${binary.foundAt} has build ID ${binary.foundBuildId || "none"}`,
    isFound && `from ${binary.foundAt}`,
    (isFound || gives.length > 0) && `has ${gives.join(", ") || "no names"}`,
    binary.stacksCut > 0 && `${grouped(binary.stacksCut)} stacks stop short for want of it`,
  ].filter((detail): detail is string => Boolean(detail));
}
