// Reads as much of a pprof profile as tests of symbols need.
import { gunzipSync } from "node:zlib";

/** A message's fields by number, each a list of BigInts or Buffers. */
function decode(bytes) {
  const fields = [];
  let at = 0;
  const varint = () => {
    let value = 0n;
    for (let shift = 0n; ; shift += 7n) {
      value |= BigInt(bytes[at] & 127) << shift;
      if (bytes[at++] < 128) return value;
    }
  };
  while (at < bytes.length) {
    const key = Number(varint());
    let value = varint();
    if ((key & 7) === 2) {
      value = bytes.subarray(at, at + Number(value));
      at += value.length;
    }
    fields[key >> 3] ??= [];
    fields[key >> 3].push(value);
  }
  return fields;
}

/** Maps each location's address to its `{name, file, line, startLine}`s, innermost first. */
export function pprofLocations(gzipped) {
  const profile = decode(gunzipSync(gzipped));
  const number = (message, field) => Number(message[field]?.[0] ?? 0);
  const text = (message, field) => String(profile[6][number(message, field)]);
  const functions = new Map((profile[5] ?? []).map(decode).map((each) => [number(each, 1), each]));
  const describe = (line) => {
    const callee = functions.get(number(line, 1));
    const [name, file] = [text(callee, 3) || text(callee, 2), text(callee, 4)];
    return { name, file, line: number(line, 2), startLine: number(callee, 5) };
  };
  return new Map(
    profile[4].map(decode).map((each) => [each[3]?.[0], (each[4] ?? []).map(decode).map(describe)]),
  );
}
