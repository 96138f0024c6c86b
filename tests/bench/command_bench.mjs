// Times the command beside its peers.
import { statSync } from "node:fs";
import { CHECKS } from "./check.mjs";
import { commandOf, PEERS, TARGETS } from "./jobs.mjs";
import { isInstalled, measure, merelyCopy } from "./measure.mjs";
import { held, megabytes, printHead, printRow, seconds, times } from "./table.mjs";

const SMALL_SECONDS = 0.25;
const LEAST_BYTES_A_SECOND = 100e6;
export const MOST_MEMORY = 300e6;

/** Runs a job, and checks its output. Returns what `measure` does, and the output's `size`. */
export function timeCommand({ input, format }, { runs, output }) {
  const printed = format === "top" ? output : undefined;
  const figures = measure(commandOf(input, format, output), { runs, output, printed });
  CHECKS[format](input, output);
  return { ...figures, size: statSync(output).size };
}

/** Sets each job's `command` to its figures. */
export function benchCommand(jobs, settings) {
  const own = ["job", "in MB", "out MB", "wall s", "CPU s", "peak MB", "I/O alone s", "MB/s"];
  printHead("The command", ...own, "peer", "its s", "its MB", "ratio", "target");
  const timedPeers = new Map();
  for (const job of jobs) {
    job.command = timeCommand(job, settings);
    printRow(job.name, ...ownCells(job, settings), ...peerCells(job, settings, timedPeers));
  }
}

function ownCells({ name, input, isLarge, command }, settings) {
  const { wall, cpu, peak, size } = command;
  const rate = Math.max(input.size, size) / wall;
  const isFastEnough = !isLarge || input.kind === "etm" || rate >= LEAST_BYTES_A_SECOND;
  return [
    megabytes(input.size),
    megabytes(size),
    held(seconds(wall), isLarge || wall < SMALL_SECONDS, `${name}, under ${SMALL_SECONDS} s`),
    seconds(cpu),
    held(megabytes(peak), peak <= MOST_MEMORY, `${name}, within ${megabytes(MOST_MEMORY)} MB`),
    seconds(measure(merelyCopy(input.path, settings.output, size), settings).wall),
    held(megabytes(rate), isFastEnough, `${name}, ${megabytes(LEAST_BYTES_A_SECOND)} MB/s`),
  ];
}

function peerCells({ name, input, format, isLarge, command }, settings, timedPeers) {
  const [peer, target] = TARGETS[`${input.kind} ${format}`] ?? [];
  if (!peer || !settings.peers) return ["", "", "", "", ""];
  const line = PEERS[peer](input, settings.output);
  if (!isInstalled(line[0])) {
    return [peer, held("missing", !isLarge, `${name}, ${line[0]} on PATH`), "", "", ""];
  }
  const key = line.join(" ");
  if (!timedPeers.has(key)) timedPeers.set(key, measure(line, settings));
  const { wall, peak } = timedPeers.get(key);
  const ratio = wall / command.wall;
  return [
    peer,
    seconds(wall),
    megabytes(peak),
    held(times(ratio), !isLarge || ratio >= target, `${name}, ${target}× ${peer}`),
    isLarge ? `${target}×` : "",
  ];
}
