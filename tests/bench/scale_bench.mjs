// Shows that time grows with the events, and memory does not.
import assert from "node:assert/strict";
import { linkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, convert, tempFolder } from "../node/support/command.mjs";
import { MOST_MEMORY, timeCommand } from "./command_bench.mjs";
import { measure, merelyCopy } from "./measure.mjs";
import { openBench } from "./page.mjs";
import { timeOutput } from "./page_bench.mjs";
import { held, megabytes, printHead, printRow, seconds, times } from "./table.mjs";
import { sumRanges } from "./tally.mjs";

const MOST_MEMORY_GROWTH = 1.5;
const MOST_TIME_GROWTH = 11;
const HUGE_SCALE = 50;
const LISTS = 1000;

export function benchTenfold(jobs, inputs, settings) {
  printHead(
    "Ten times the events",
    "job",
    "s",
    "s at 10×",
    "growth",
    "of I/O alone",
    "MB",
    "MB at 10×",
    "growth",
  );
  for (const { name, input, format } of jobs) {
    const once = timeCommand({ input, format }, settings);
    const larger = inputs.get(input.kind, 10);
    const tenfold = timeCommand({ input: larger, format }, settings);
    const slower = tenfold.wall / once.wall;
    const time = held(times(slower), slower <= MOST_TIME_GROWTH, `${name}, time at 10×`);
    // A disk may take far more than ten times as long for ten times the bytes.
    const copying = ({ path }, { size }) =>
      measure(merelyCopy(path, settings.output, size), settings).wall;
    const floor =
      slower > MOST_TIME_GROWTH ? times(copying(larger, tenfold) / copying(input, once)) : "";
    printRow(
      name,
      seconds(once.wall),
      seconds(tenfold.wall),
      time,
      floor,
      ...memory(name, once, tenfold),
    );
  }
}

function memory(name, few, many) {
  const growth = many.peak / few.peak;
  const figure = held(times(growth), growth <= MOST_MEMORY_GROWTH, `${name}, growth of memory`);
  return [megabytes(few.peak), megabytes(many.peak), figure];
}

export async function benchHuge(inputs, { output, page: withPage }) {
  const job = { input: inputs.get("art", HUGE_SCALE), format: "fxt" };
  printHead("Past 4 GB: ART to FXT", "through", "in MB", "out MB", "s", "peak MB");
  const { wall, peak, size } = timeCommand(job, { runs: 1, output });
  rmSync(output);
  const peakCell = held(megabytes(peak), peak <= MOST_MEMORY, "5 GB in flat memory");
  printRow("the command", megabytes(job.input.size), megabytes(size), seconds(wall), peakCell);
  if (!withPage) return;
  const page = await openBench();
  try {
    const saved = await timeOutput(page, job, 1);
    const sizes = [job.input.size, saved.bytes].map(megabytes);
    printRow("the page", ...sizes, seconds(saved.seconds), "");
    printHead("Past 4 GB: the views", "in MB", "picture s", "zoom s");
    const { pictureSeconds, zoomSeconds } = await page.timeZoom({ inputs: [job.input.path] });
    printRow(sizes[0], seconds(pictureSeconds), seconds(zoomSeconds));
  } finally {
    await page.close();
  }
}

export function benchMerge(inputs, { output }) {
  const { path, symbols } = inputs.get("etm", 1);
  const list = convert(path, "branch-list", ["--symbols", symbols]).path;
  const rangesIn = (file) => sumRanges(convert(file, "autofdo", ["--symbols", symbols]).path);
  const merge = (count) => {
    const folder = tempFolder();
    const copies = Array.from({ length: count }, (_, index) => join(folder, String(index)));
    for (const copy of copies) linkSync(list, copy);
    writeFileSync(join(folder, "all"), copies.join("\n"));
    const job = ["convert", "-i", `@${join(folder, "all")}`, "--to", "branch-list", "-o", output];
    const figures = measure([process.execPath, COMMAND, ...job], { runs: 1, output });
    assert.equal(rangesIn(output), count * rangesIn(list));
    return figures;
  };
  const [few, many] = [merge(10), merge(LISTS)];
  printHead("Merging branch lists", "lists", "each MB", "s", "peak MB for 10", "peak MB", "growth");
  const size = megabytes(statSync(list).size);
  printRow(LISTS, size, seconds(many.wall), ...memory(`${LISTS} lists`, few, many));
}
