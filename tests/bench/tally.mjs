// Counts what an output holds, with readers that share nothing with the product.
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** Shows a file of any size to `take`, which returns how many of the bytes it has used. */
function walk(path, take) {
  const file = openSync(path, "r");
  const window = Buffer.alloc(16 << 20);
  let kept = 0;
  for (let read = 1; read > 0; ) {
    read = readSync(file, window, kept, window.length - kept, null);
    const used = take(window.subarray(0, kept + read));
    kept = window.copy(window, 0, used, kept + read);
  }
  closeSync(file);
  if (kept > 0) throw new Error(`${path} ends in the middle of a record`);
}

function forEachLine(path, visit) {
  walk(path, (bytes) => {
    const end = bytes.lastIndexOf("\n") + 1;
    if (end > 0) for (const line of bytes.toString("latin1", 0, end - 1).split("\n")) visit(line);
    return end;
  });
}

export function tallyFxt(path) {
  const [EVENT, SCHEDULING, BEGIN, END, SWITCH] = [4, 8, 2, 3, 1];
  const tally = { begins: 0, ends: 0, switches: 0 };
  walk(path, (bytes) => {
    let at = 0;
    while (at + 8 <= bytes.length) {
      const size = 8 * (bytes.readUInt16LE(at) >> 4);
      if (size === 0) throw new Error(`${path} has a record of size 0`);
      if (at + size > bytes.length) break;
      const [type, kind] = [bytes[at] & 15, bytes[at + 2] & 15];
      if (type === EVENT && kind === BEGIN) tally.begins++;
      if (type === EVENT && kind === END) tally.ends++;
      if (type === SCHEDULING && bytes[at + 7] >> 4 === SWITCH) tally.switches++;
      at += size;
    }
    return at;
  });
  return tally;
}

export function tallySystrace(path) {
  const tally = { begins: 0, ends: 0, switches: 0 };
  forEachLine(path, (line) => {
    if (line.includes(": tracing_mark_write: B|")) tally.begins++;
    else if (line.includes(": tracing_mark_write: E|")) tally.ends++;
    else if (line.includes(": sched_switch: ")) tally.switches++;
  });
  return tally;
}

export function sumFolded(path) {
  let sum = 0n;
  forEachLine(path, (line) => {
    sum += BigInt(line.slice(line.lastIndexOf(" ")));
  });
  return sum;
}

/** The sum of the counts of all ranges, in AutoFDO or BOLT text. */
export function sumRanges(path) {
  const ranges = readFileSync(path, "latin1").matchAll(/^(?:\w+-\w+:|F \w+ \w+ )(\d+)$/gm);
  return [...ranges].reduce((sum, [, count]) => sum + Number(count), 0);
}

export function countGeckoSamples(path) {
  const bytes = readFileSync(path);
  const { threads } = JSON.parse(bytes[0] === 0x1f ? gunzipSync(bytes) : bytes);
  return threads.reduce((sum, { samples }) => sum + samples.data.length, 0);
}
