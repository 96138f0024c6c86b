// Makes small perf.data files, for tests that need a recording of some symbol file.
import { joined, u16, u32, u64, zeros } from "./fields.mjs";

const PID = 7;
export const KERNEL_START = 0xffff_0000_0000_0000n;
const STACK = 0x7000_0000;

const [MMAP, COMM, SAMPLE, MMAP2] = [1, 3, 9, 10];
const HAS_BUILD_ID = 0x4000;
const [IN_KERNEL, IN_USER] = [1, 2];
const ARCH_FEATURE = 1 << 6;
const WITH_CHAIN = 0x127; // IP, TID, TIME, CALLCHAIN, PERIOD
const WITH_STACK = 0x3000; // REGS_USER, STACK_USER
const STACK_WORDS = 16;

/** How many registers a sample has, and which of them hold code addresses. */
const REGISTERS = {
  x86_64: { count: 24, code: [8] },
  aarch64: { count: 33, code: [30, 32] },
  armv7l: { count: 16, code: [14, 15] },
};

/**
 * A recording of one thread. `maps` are `{start, size, path, offset?, buildId?}`, and `samples` are
 * call chains, innermost first. With `unwinds`, each sample also has registers and a copy of its
 * stack: those of `unwinds[at]`, as `{is32Bit, registers, stack}`, or for `true` made ones, in which
 * every word points to the sampled code. `more` are further records.
 */
export function perfData({ maps = [], samples, arch = "x86_64", unwinds = false, more = [] }) {
  const registers = REGISTERS[arch];
  const data = joined(
    record(COMM, IN_USER, u32(PID, PID), padded("made")),
    maps.map(mapRecord),
    samples.map((chain, at) => {
      const words = [1000 * (at + 1), 1, chain.length, ...chain];
      if (unwinds === true) words.push(...stackWords(chain[0], registers, arch === "armv7l"));
      const state = unwinds[at] ? threadState(unwinds[at]) : [];
      return record(SAMPLE, modeOf(chain[0]), u64(chain[0]), u32(PID, PID), u64(...words), state);
    }),
    more,
  );
  const attribute = joined(
    [u32(1, 96), u64(0, 1, WITH_CHAIN | (unwinds ? WITH_STACK : 0)), zeros(48)],
    u64(unwinds ? 2 ** registers.count - 1 : 0, 8 * STACK_WORDS, 0, 0),
  );
  const start = 104 + attribute.length;
  const name = padded(arch);
  return joined(
    ["PERFILE2", u64(104, attribute.length, 104, attribute.length, start, data.length, 0, 0)],
    [u64(ARCH_FEATURE, 0, 0, 0), attribute, data],
    [u64(start + data.length + 16, 4 + name.length), u32(name.length), name],
  );
}

function stackWords(address, { count, code }, is32Bit) {
  const values = Array.from({ length: count }, (_, at) => (code.includes(at) ? address : STACK));
  const size = 8 * STACK_WORDS;
  return [is32Bit ? 1 : 2, ...values, size, ...Array(STACK_WORDS).fill(address), size];
}

function threadState({ is32Bit, registers, stack }) {
  const size = (stack.length | 7) + 1;
  return [
    u64(is32Bit ? 1 : 2, ...registers, size),
    Buffer.concat([stack], size),
    u64(stack.length),
  ];
}

function mapRecord({ start, size, path, offset = 0, buildId }) {
  const pid = modeOf(start) === IN_KERNEL ? -1 : PID;
  const place = [u32(pid, pid), u64(start, size, offset)];
  if (!buildId) return record(MMAP, modeOf(start), place, padded(path));
  const id = Buffer.from(buildId, "hex");
  const file = [u32(id.length), Buffer.concat([id], 20), u32(5, 2)]; // Executable, private.
  return record(MMAP2, modeOf(start) | HAS_BUILD_ID, place, file, padded(path));
}

function modeOf(address) {
  return address >= KERNEL_START ? IN_KERNEL : IN_USER;
}

export function record(type, misc, ...parts) {
  const body = joined(parts);
  return joined(u32(type), u16(misc, 8 + body.length), body);
}

function padded(text) {
  return Buffer.concat([Buffer.from(text)], (Buffer.byteLength(text) | 7) + 1);
}
