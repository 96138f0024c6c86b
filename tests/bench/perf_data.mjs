// Counts and replays the samples of an uncompressed perf.data with one event.
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";

const [EXIT, SAMPLE, FINISHED_ROUND] = [4, 9, 68];
const [ATTRS_AT, DATA_AT, DATA_SIZE_AT, FEATURES_AT] = [24, 40, 48, 72];
const SAMPLE_TYPE_IN_ATTR = 24;
/** IP, TID and IDENTIFIER: each is a word before a sample's time. */
const BEFORE_TIME = 0x10003n;

const countBits = (bits) => bits.toString(2).replaceAll("0", "").length;
const typeOf = (record) => record.readUInt32LE(0);

function parse(path) {
  const file = readFileSync(path);
  const word = (at) => Number(file.readBigUInt64LE(at));
  const [begin, end] = [word(DATA_AT), word(DATA_AT) + word(DATA_SIZE_AT)];
  const records = [];
  for (let at = begin; at < end; at += records.at(-1).length) {
    records.push(file.subarray(at, at + file.readUInt16LE(at + 6)));
  }
  const sampleType = file.readBigUInt64LE(word(ATTRS_AT) + SAMPLE_TYPE_IN_ATTR);
  const timeAt = 8 + 8 * countBits(sampleType & BEFORE_TIME);
  return { head: file.subarray(0, begin), records, tail: file.subarray(end), timeAt };
}

export function countSamples(path) {
  return parse(path).records.filter((record) => typeOf(record) === SAMPLE).length;
}

/** Writes a recording of `count` samples: those of `from`, later and later, as often as it takes. */
export function replaySamples(from, to, count) {
  const { head, records, tail, timeAt } = parse(from);
  const samples = records.filter((record) => typeOf(record) === SAMPLE);
  const times = BigUint64Array.from(samples, (sample) => sample.readBigUInt64LE(timeAt)).sort();
  const span = times.at(-1) - times[0];
  const repeated = records.filter((record) => [SAMPLE, FINISHED_ROUND].includes(typeOf(record)));

  const file = openSync(to, "w");
  let [end, left] = [head.length, count];
  for (
    let round = records.filter((record) => typeOf(record) !== EXIT);
    left > 0;
    round = repeated
  ) {
    const kept = round.filter((record) => typeOf(record) !== SAMPLE || left-- > 0);
    const bytes = Buffer.concat(kept);
    end += writeSync(file, bytes, 0, bytes.length, end);
    for (const sample of samples) {
      sample.writeBigUInt64LE(sample.readBigUInt64LE(timeAt) + span + 1n, timeAt);
    }
  }

  // The table of feature sections follows the data, and its offsets move with it.
  const growth = BigInt(end - head.length) - head.readBigUInt64LE(DATA_SIZE_AT);
  const features = countBits(BigInt(`0x${head.toString("hex", FEATURES_AT, FEATURES_AT + 32)}`));
  for (let at = 0; at < 16 * features; at += 16) {
    tail.writeBigUInt64LE(tail.readBigUInt64LE(at) + growth, at);
  }
  head.writeBigUInt64LE(BigInt(end - head.length), DATA_SIZE_AT);
  writeSync(file, head, 0, head.length, 0);
  writeSync(file, tail, 0, tail.length, end);
  closeSync(file);
}
