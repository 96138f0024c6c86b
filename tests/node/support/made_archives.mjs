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
