// Sums and repeats the samples of a pprof file.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

const [SAMPLE_TYPE, SAMPLE, STRING, DEFAULT_TYPE, NAME, VALUES] = [1, 2, 6, 14, 1, 2];

class ProtoReader {
  #at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  get position() {
    return this.#at;
  }

  *varints() {
    while (this.#at < this.bytes.length) yield this.#varint();
  }

  /** Pairs of a field's number and its value: a number, or a reader of its bytes. */
  *fields() {
    for (const key of this.varints()) {
      const value = this.#varint();
      if (key % 8 === 2) this.#at += value;
      const bytes = key % 8 === 2 && this.bytes.subarray(this.#at - value, this.#at);
      yield [key >> 3, bytes ? new ProtoReader(bytes) : value];
    }
  }

  #varint() {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      const byte = this.bytes[this.#at++];
      value += (byte & 127) * scale;
      if (!(byte >= 128)) return value;
    }
  }
}

/** The total of each sample type by its name, and of the default one as `default`. */
export function sumPprof(path) {
  const [types, strings, sums] = [[], [], []];
  let defaultType = 0;
  for (const [field, value] of new ProtoReader(gunzipSync(readFileSync(path))).fields()) {
    if (field === SAMPLE_TYPE) types.push(new Map(value.fields()).get(NAME));
    if (field === STRING) strings.push(String(value.bytes));
    if (field === DEFAULT_TYPE) defaultType = value;
    if (field !== SAMPLE) continue;
    for (const [index, amount] of [...new Map(value.fields()).get(VALUES).varints()].entries()) {
      sums[index] = (sums[index] ?? 0n) + BigInt(amount);
    }
  }
  const totals = Object.fromEntries(types.map((name, index) => [strings[name], sums[index]]));
  return { ...totals, default: totals[strings[defaultType]] };
}

/** Unpacks a profile whose samples stand together, and gives it each of them `rounds` times. */
export function repeatSamples(path, rounds) {
  const reader = new ProtoReader(gunzipSync(readFileSync(path)));
  let [begin, end] = [0, 0];
  for (const [field] of reader.fields()) {
    if (field === SAMPLE) end = reader.position;
    else if (end === 0) begin = reader.position;
  }
  writeFileSync(path, reader.bytes);
  for (let round = 1; round < rounds; round++) {
    appendFileSync(path, reader.bytes.subarray(begin, end));
  }
}
