// Makes small perf.data files, for tests that need a recording of some symbol file.
import { fields } from "./made_art.mjs";

export const PID = 7;
export const KERNEL_START = 0xffff_0000_0000_0000n;
export const STACK = 0x7000_0000;

const [MMAP, COMM, SAMPLE] = [1, 3, 9];
const [IN_KERNEL, IN_USER] = [1, 2];
const ARCH_FEATURE = 1 << 6;
const WITH_CHAIN = 0x127; // IP, TID, TIME, CALLCHAIN, PERIOD
const WITH_STACK = 0x3000; // REGS_USER, STACK_USER
const STACK_WORDS = 16;

/** How many registers a sample has, and which of them hold code addresses. */
const REGISTERS = {
  x86_64: { count: 12, code: [8] },
  aarch64: { count: 33, code: [30, 32] },
  armv7l: { count: 16, code: [14, 15] },
};

/**
 * A recording of one thread. `maps` are `{start, size, path}`, and `samples` are call chains,
 * innermost first. With `unwinds`, each sample also has registers and a copy of its stack, in which
 * every word points to the sampled code.
 */
export function perfData({ maps = [], samples, arch = "x86_64", unwinds = false }) {
  const registers = REGISTERS[arch];
  const data = Buffer.concat([
    record(COMM, IN_USER, fields([4, PID], [4, PID]), padded("made")),
    ...maps.map(mapRecord),
    ...samples.map((chain, time) => {
      const words = [chain[0], PID * (2 ** 32 + 1), 1000 * (time + 1), 1, chain.length, ...chain];
      if (unwinds) words.push(...stackWords(chain[0], registers, arch === "armv7l"));
      return record(SAMPLE, modeOf(chain[0]), ...words.map((word) => fields([8, word])));
    }),
  ]);
  const attribute = fields(
    ...[
      [4, 1],
      [4, 96],
      [8, 0],
      [8, 1],
      [8, WITH_CHAIN | (unwinds ? WITH_STACK : 0)],
      [48, 0],
    ],
    ...[
      [8, unwinds ? 2 ** registers.count - 1 : 0],
      [8, 8 * STACK_WORDS],
      [16, 0],
    ],
  );
  const start = 104 + attribute.length;
  const header = fields(
    ...[
      [8, 104],
      [8, attribute.length],
      [8, 104],
      [8, attribute.length],
    ],
    ...[
      [8, start],
      [8, data.length],
      [16, 0],
      [32, ARCH_FEATURE],
    ],
  );
  const name = padded(arch);
  const feature = fields([8, start + data.length + 16], [8, 4 + name.length], [4, name.length]);
  return Buffer.concat([Buffer.from("PERFILE2"), header, attribute, data, feature, name]);
}

function stackWords(address, { count, code }, is32Bit) {
  const values = Array.from({ length: count }, (_, at) => (code.includes(at) ? address : STACK));
  const size = 8 * STACK_WORDS;
  return [is32Bit ? 1 : 2, ...values, size, ...Array(STACK_WORDS).fill(address), size];
}

function mapRecord({ start, size, path }) {
  const pid = modeOf(start) === IN_KERNEL ? -1 : PID;
  const place = fields([4, pid], [4, pid], [8, start], [8, size], [8, 0]);
  return record(MMAP, modeOf(start), place, padded(path));
}

function modeOf(address) {
  return address >= KERNEL_START ? IN_KERNEL : IN_USER;
}

function record(type, misc, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([fields([4, type], [2, misc], [2, 8 + body.length]), body]);
}

function padded(text) {
  return Buffer.concat([Buffer.from(text)], (Buffer.byteLength(text) | 7) + 1);
}
