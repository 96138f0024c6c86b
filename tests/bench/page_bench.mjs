// Times the page in Chromium, beside the command.
import { rmSync } from "node:fs";
import { CHECKS } from "./check.mjs";
import { OUTPUTS } from "./jobs.mjs";
import { median } from "./measure.mjs";
import { openBench } from "./page.mjs";
import { held, printHead, printRow, seconds } from "./table.mjs";

const SMALL_PICTURE_SECONDS = 0.3;
const LONGEST_TASK_MS = 50;
const FRAME_MS = 16;

const dropOf = ({ path, symbols }) => ({ inputs: [path], symbols: symbols ? [symbols] : [] });

async function repeat(runs, action) {
  const results = [];
  while (results.length < runs) results.push(await action(results.length === runs - 1));
  return (figure) => median(results.map((result) => result[figure]));
}

/** Drops the input, saves the output and checks it. Returns its `seconds` and `bytes`. */
export async function timeOutput(page, { input, format }, runs) {
  const medianOf = await repeat(runs, async (isLast) => {
    const saved = await page.timeOutput({ ...dropOf(input), format });
    if (isLast) CHECKS[format](input, saved.path);
    rmSync(saved.path);
    return saved;
  });
  return { seconds: medianOf("seconds"), bytes: medianOf("bytes") };
}

export async function benchPage(jobs, { runs }) {
  const page = await openBench();
  try {
    const columns = ["s", "allowed s", "the command's s", "I/O alone s"];
    printHead("The page: from drop to saved output", "job", ...columns);
    for (const job of jobs.filter(({ format }) => format !== "top")) {
      printRow(job.name, ...(await outputCells(page, job, runs)));
    }
    const frames = ["flame graph frame ms", "timeline frame ms"];
    printHead("The page: views", "input", "picture s", "longest task ms", ...frames);
    for (const job of new Map(jobs.map((job) => [job.input, job])).values()) {
      const cells = [...(await loadingCells(page, job, runs)), ...(await frameCells(page, job))];
      printRow(job.input.name, ...cells);
    }
  } finally {
    await page.close();
  }
}

async function outputCells(page, job, runs) {
  const { seconds: taken, bytes } = await timeOutput(page, job, runs);
  const { wall } = job.command;
  const allowed = Math.max(1.5 * wall, wall + 0.5);
  const floor = job.isLarge && (await page.timeFloor(dropOf(job.input), bytes));
  return [
    held(seconds(taken), taken <= allowed, `${job.name}, the page in ${seconds(allowed)} s`),
    seconds(allowed),
    seconds(wall),
    floor ? seconds(floor.seconds) : "",
  ];
}

async function loadingCells(page, { input, isLarge }, runs) {
  const medianOf = await repeat(runs, () => page.timePicture(dropOf(input)));
  const [taken, task] = [medianOf("seconds"), medianOf("longestTaskMs")];
  const isSoonEnough = isLarge || taken <= SMALL_PICTURE_SECONDS;
  return [
    held(seconds(taken), isSoonEnough, `${input.name}, a picture in ${SMALL_PICTURE_SECONDS} s`),
    held(task.toFixed(0), task <= LONGEST_TASK_MS, `${input.name}, tasks of ${LONGEST_TASK_MS} ms`),
  ];
}

/** The 95th percentile of the frames of panning and zooming. */
async function frameCells(page, { input, isLarge }) {
  const outputs = OUTPUTS[input.kind];
  if (!isLarge || !outputs.includes("folded")) return ["", ""];
  const hasTimeline = outputs.includes("fxt");
  const { flame, timeline } = await page.timeFrames(dropOf(input), { hasTimeline });
  const cell = ({ p95Ms }) =>
    held(p95Ms.toFixed(1), p95Ms <= FRAME_MS, `${input.name}, frames of ${FRAME_MS} ms`);
  return [cell(flame), timeline ? cell(timeline) : ""];
}
