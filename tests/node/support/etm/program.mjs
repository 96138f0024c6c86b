// Assembles programs that have real branches and no data: a seeded choice stands for each condition.
import { createHash } from "node:crypto";
import { joined, u8, u16, u32, u64, zeros } from "../fields.mjs";

export const work = (count) => Array(count).fill({ op: "nop" });
export const call = (name) => ({ op: "bl", to: [name] });
export const callOneOf = (...names) => ({ op: "blr", to: names });
export const tailCall = (name) => ({ op: "b", to: [name] });
/** As a PLT stub does. */
export const jumpTo = (name) => ({ op: "br", to: [name] });
export const systemCall = { op: "svc" };
export const barrier = { op: "isb" };
export const exceptionReturn = { op: "eret" };

function skipIf(isTaken, statements) {
  const body = statements.flat();
  return [{ op: "bcond", skip: body.length + 1, isTaken }, ...body];
}

export const maybe = (chance, ...body) => skipIf(({ random }) => random() >= chance, body);
export const aboveDepth = (limit, ...body) => skipIf(({ depth }) => depth >= limit, body);

export function repeat(times, ...statements) {
  const body = statements.flat();
  const isTaken = ({ frame }) => {
    frame.turns.set(body, ((frame.turns.get(body) ?? 0) + 1) % times);
    return frame.turns.get(body) > 0;
  };
  return [...body, { op: "bcond", skip: -body.length, isTaken }];
}

/** Calls setjmp, and skips the body when a longjmp comes back. */
export const guarded = (...body) => [
  { ...call("setjmp"), isGuard: true },
  ...skipIf(({ frame }) => frame.isCaught, body),
];
/** Goes back to the innermost guard, by "br" or "ret". */
export const longjmp = (op) => ({ op, isLongjmp: true });

function thumbBranch(second, distance) {
  const offset = distance - 4;
  const sign = offset >>> 31;
  const flipped = (bit) => (~(offset >> bit) ^ sign) & 1;
  return u16(
    0xf000 | (sign << 10) | ((offset >> 12) & 0x3ff),
    second | (flipped(23) << 13) | (flipped(22) << 11) | ((offset >> 1) & 0x7ff),
  );
}

function thumbCondition(distance) {
  const offset = distance - 4;
  const bit = (at) => (offset >> at) & 1;
  return u16(
    0xf040 | (bit(31) << 10) | ((offset >> 12) & 0x3f),
    0x8000 | (bit(18) << 13) | (bit(19) << 11) | ((offset >> 1) & 0x7ff),
  );
}

const armBranch = (opcode) => (distance) => u32(opcode + (((distance - 8) >> 2) & 0xffffff));

/** An instruction's bytes, or how to make them from the distance to its target. */
const ENCODINGS = {
  a64: {
    nop: u32(0xd503201f),
    b: (distance) => u32(0x14000000 + ((distance >> 2) & 0x3ffffff)),
    bl: (distance) => u32(0x94000000 + ((distance >> 2) & 0x3ffffff)),
    bcond: (distance) => u32(0x54000001 + (((distance >> 2) & 0x7ffff) << 5)),
    br: u32(0xd61f0200),
    blr: u32(0xd63f0200),
    ret: u32(0xd65f03c0),
    eret: u32(0xd69f03e0),
    svc: u32(0xd4000001),
    isb: u32(0xd5033fdf),
  },
  a32: {
    nop: u32(0xe320f000),
    b: armBranch(0xea000000),
    bl: armBranch(0xeb000000),
    bcond: armBranch(0x1a000000),
    br: u32(0xe12fff1c),
    blr: u32(0xe12fff3c),
    ret: u32(0xe12fff1e),
    svc: u32(0xef000000),
    isb: u32(0xf57ff06f),
  },
  t32: {
    nop: u16(0xbf00),
    b: (distance) => thumbBranch(0x9000, distance),
    bl: (distance) => thumbBranch(0xd000, distance),
    bcond: thumbCondition,
    br: u16(0x4760),
    blr: u16(0x47e0),
    ret: u16(0x4770),
    svc: u16(0xdf00),
    isb: u16(0xf3bf, 0x8f6f),
  },
};

/** Where the code lies in each file. The two differ, as they do with lld. */
export const CODE_OFFSET = 0x1000;
export const CODE_ADDRESS = 0x11000;

/**
 * A binary whose code a process maps at `start`. `functions` maps names to lists of statements, to
 * which a return is added. Its `code` has each instruction with its `offset` into the code.
 */
export function assemble({ path, start, set = "a64", functions }) {
  const encodings = ENCODINGS[set];
  const image = { path, start, set, code: [], entries: new Map(), size: 0 };
  const symbols = [];
  for (const [name, statements] of Object.entries(functions)) {
    image.entries.set(name, image.code.length);
    const first = image.size;
    for (const instruction of [...statements.flat(), { op: "ret" }]) {
      const size = Buffer.isBuffer(encodings[instruction.op])
        ? encodings[instruction.op].length
        : 4;
      image.code.push({ ...instruction, offset: image.size, size });
      image.size += size;
    }
    symbols.push({ name, first, size: image.size - first });
  }
  const text = Buffer.concat(
    image.code.map(({ op, offset, skip, to }, at) => {
      if (Buffer.isBuffer(encodings[op])) return encodings[op];
      return encodings[op](image.code[to ? image.entries.get(to[0]) : at + skip].offset - offset);
    }),
  );
  image.buildId = createHash("sha1").update(path).update(text).digest();
  image.file = elfOf(image, text, symbols);
  return image;
}

function stringTable(names) {
  let size = 1;
  const offsets = names.map((name) => {
    size += Buffer.byteLength(name) + 1;
    return size - Buffer.byteLength(name) - 1;
  });
  return { bytes: Buffer.from(`\0${names.join("\0")}\0`), offsets };
}

function elfOf({ set, buildId }, text, symbols) {
  const is64 = set === "a64";
  const word = is64 ? u64 : u32;
  const [headerSize, segmentSize, sectionSize, symbolSize] = is64
    ? [64, 56, 64, 24]
    : [52, 32, 40, 16];
  const sectionNames = [".text", ".note.gnu.build-id", ".symtab", ".strtab"];
  const strings = stringTable([...sectionNames, ...symbols.map(({ name }) => name)]);
  const table = symbols.map(({ first, size }, at) => {
    const name = u32(strings.offsets[sectionNames.length + at]);
    const extent = word(CODE_ADDRESS + first + (set === "t32" ? 1 : 0), size);
    const kind = joined(u8(0x12, 0), u16(1));
    return is64 ? joined(name, kind, extent) : joined(name, extent, kind);
  });
  const sections = [
    { type: 1, flags: 6, address: CODE_ADDRESS, bytes: text },
    { type: 7, bytes: joined(u32(4, buildId.length, 3), "GNU\0", buildId) },
    { type: 2, link: 4, entry: symbolSize, bytes: Buffer.concat([zeros(symbolSize), ...table]) },
    { type: 3, bytes: strings.bytes },
  ];
  let end = CODE_OFFSET;
  const bodies = [];
  const headers = sections.map(
    ({ type, flags = 0, address = 0, link = 0, entry = 0, bytes }, at) => {
      const extent = word(flags, address, end, bytes.length);
      bodies.push(Buffer.concat([bytes], (bytes.length + 7) & ~7));
      end += bodies.at(-1).length;
      return joined(
        u32(strings.offsets[at], type),
        extent,
        u32(link, link ? 1 : 0),
        word(4, entry),
      );
    },
  );
  const extent = word(CODE_OFFSET, CODE_ADDRESS, CODE_ADDRESS, text.length, text.length);
  const head = joined(
    ["\x7fELF", u8(is64 ? 2 : 1, 1, 1), zeros(9), u16(3, is64 ? 183 : 40), u32(1)],
    [word(0, headerSize, end), u32(0), u16(headerSize, segmentSize, 1, sectionSize, 5, 4)],
    is64 ? [u32(1, 5), extent, word(0x1000)] : [u32(1), extent, u32(5, 0x1000)],
  );
  return joined(Buffer.concat([head], CODE_OFFSET), bodies, zeros(sectionSize), headers);
}
