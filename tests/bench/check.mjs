// Holds an output against its input's known totals, so that a fast wrong answer fails.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { convert } from "../node/support/command.mjs";
import { sumPprof } from "./pprof_data.mjs";
import { countGeckoSamples, sumFolded, sumRanges, tallyFxt, tallySystrace } from "./tally.mjs";

const symbolsOf = ({ symbols }) => (symbols ? ["--symbols", symbols] : []);

/** Returns the total of the default measure. */
function checkPprof(input, path) {
  const totals = sumPprof(path);
  const [, count] = Object.entries(totals).find(([name]) => /^calls$|_samples$/.test(name));
  assert.equal(count, BigInt(input.samples ?? input.slices));
  if (input.instructions) assert.equal(totals.instructions, BigInt(input.instructions));
  return totals.default;
}

const weights = new Map();

/** No generator knows the default measure's total, so it comes from a pprof that has been checked. */
function weightOf(input) {
  if (!weights.has(input.path)) {
    weights.set(input.path, checkPprof(input, convert(input.path, "pprof", symbolsOf(input)).path));
  }
  return weights.get(input.path);
}

/** How many slices samples become depends on their stacks, so those are only held to balance. */
function checkTimeline(input, tally, { ends, addedSwitches = 0 }) {
  assert.ok(tally.begins > 0);
  const begins = input.slices ?? tally.begins;
  const switches = (input.switches ?? 0) + addedSwitches;
  assert.deepEqual(tally, { begins, ends: ends ?? begins, switches });
}

/** `truth` is the whole text, where the generator knows it. */
function checkText(input, path, truth) {
  if (!truth) assert.equal(sumRanges(path), input.ranges);
  else assert.ok(readFileSync(path).equals(readFileSync(truth)), `${path} differs from ${truth}`);
}

/** A list cannot hold a range that an exception ended. */
function checkBranchList(input, path) {
  const ranges = input.ranges ?? sumRanges(input.autofdo);
  const lacking = ranges - sumRanges(convert(path, "autofdo", symbolsOf(input)).path);
  assert.ok(lacking >= 0 && lacking <= (input.exceptions ?? 0), `the list lacks ${lacking} ranges`);
}

export const CHECKS = {
  pprof: checkPprof,
  folded: (input, path) => assert.equal(sumFolded(path), weightOf(input)),
  top: (input, path) => assert.ok(readFileSync(path).includes(` ${weightOf(input)} in all`)),
  fxt: (input, path) => checkTimeline(input, tallyFxt(path), { addedSwitches: input.lostSwitches }),
  systrace: (input, path) => checkTimeline(input, tallySystrace(path), { ends: input.endMarks }),
  gecko: (input, path) => assert.equal(countGeckoSamples(path), input.samples),
  autofdo: (input, path) => checkText(input, path, input.autofdo),
  bolt: (input, path) => checkText(input, path, input.bolt),
  "branch-list": checkBranchList,
};
