import { crc32, deflateRawSync } from "node:zlib";
import { joined, u8, u16, u24, u32, u64, zeros } from "./fields.mjs";

/** A zip archive with `count` deflated copies of one file. `claimed` is the count that it states. */
export function zipOf(name, content, count = 1, claimed = count) {
  const data = deflateRawSync(content);
  const sizes = [u32(0, crc32(content), data.length, Buffer.byteLength(content)), u32(name.length)];
  const member = joined("PK\x03\x04", u16(20, 0, 8), sizes, name, data);
  const entry = joined("PK\x01\x02", u16(45, 20, 0, 8), sizes, zeros(14), name);
  const directory = Buffer.alloc(count * entry.length, entry);
  for (let at = 0; at < count; at++) {
    directory.writeUInt32LE(at * member.length, at * entry.length + 42);
  }
  const start = count * member.length;
  return joined(
    Buffer.alloc(start, member),
    directory,
    ["PK\x06\x06", u64(44), u16(45, 45), u64(0, claimed, claimed, directory.length, start)],
    ["PK\x06\x07", u32(0), u64(start + directory.length), u32(1)],
    ["PK\x05\x06", u32(0, -1, -1, -1), u16(0)],
  );
}

/** A zstd frame of `start` and then `mebibytes` of the byte `filler`, which take 32 bytes each. */
export function zstdOf(start, mebibytes, windowLog = 17, filler = 0) {
  const header = [u32(0xfd2fb528), u8(0, (windowLog - 10) << 3), u24(start.length << 3)];
  const runs = Buffer.alloc(32 * mebibytes, joined(u24((1 << 20) | 2), u8(filler)));
  return joined(header, start, runs, u24(1));
}

/** A zstd frame of `start` and then `count` times `unit`, about 1,500 times as small. */
export function zstdRepeating(start, unit, count) {
  const [leastCopy, copyCode, copyBits] = [16_387, 50, 14];
  const offset = unit.length + 3;
  const offsetCode = Math.floor(Math.log2(offset));
  // A block with no literals and one sequence, whose three codes are each given once.
  const copy = (size) => {
    const bits = offset * 2 ** copyBits + size - leastCopy;
    const stream = u64(bits).subarray(0, 1 + ((offsetCode + copyBits) >> 3));
    const body = joined(u8(0, 1, 0x54, 0, offsetCode, copyCode), stream);
    return joined(u24((body.length << 3) | 4), body);
  };
  const raw = (bytes, isLast) => joined(u24((bytes.length << 3) | isLast), bytes);
  const perCopy = Math.ceil(leastCopy / unit.length);
  const block = copy(perCopy * unit.length);
  return joined(
    [u32(0xfd2fb528), u8(0, 7 << 3), raw(joined(start, unit), 0)],
    Buffer.alloc(Math.floor((count - 1) / perCopy) * block.length, block),
    raw(Buffer.alloc(((count - 1) % perCopy) * unit.length, unit), 1),
  );
}
