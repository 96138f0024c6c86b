import { basename } from "node:path";
import { classicTrace } from "../node/support/made_art.mjs";
import { KERNEL_START, perfData } from "../node/support/made_perf.mjs";

const BASE = 0x10_0000;
const ARCHITECTURES = { 40: "armv7l", 183: "aarch64" };

/** A recording that asks a sound symbol file, of any kind, for much of what it holds. */
export function recordingThatUses({ name, bytes }) {
  return { name: "probe", bytes: forText(bytes.toString("latin1")) ?? forBinary(name, bytes) };
}

function forText(text) {
  if (text.includes("\0")) return undefined;
  const methods = [];
  let type;
  for (const [, name, colon] of text.matchAll(/ -> ([\w.$<>]+)(:?)/g)) {
    if (colon) type = name;
    else methods.push([type, name, `(IL${type};)V`]);
  }
  if (methods.length > 0) return classicTrace(methods, [...methods.keys()]);

  const samples = [...text.matchAll(/^[0-9a-f]{4,16}\b/gm)].map(([hex]) => [BigInt(`0x${hex}`)]);
  const kernel = { start: KERNEL_START, size: 2n ** 48n - 1n, path: "[kernel.kallsyms]" };
  const generated = { start: 0, size: 2 ** 47, path: "//anon" };
  return samples.length > 0 ? perfData({ maps: [kernel, generated], samples }) : undefined;
}

function forBinary(name, bytes) {
  const isElf = bytes.toString("latin1", 0, 4) === "\x7fELF";
  const stride = 4 * Math.ceil(bytes.length / 1600);
  const count = Math.ceil(bytes.length / stride);
  return perfData({
    maps: [{ start: BASE, size: bytes.length, path: `/${basename(name)}` }],
    samples: Array.from({ length: count }, (_, index) => [BASE + index * stride]),
    arch: isElf ? ARCHITECTURES[bytes.readUint16LE(18)] : undefined,
    unwinds: isElf,
  });
}
