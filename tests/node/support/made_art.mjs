// Makes small ART method traces, for tests of what lies between the reader and the user.
import { joined, u8, u16, u24, u32, u64, zeros } from "./fields.mjs";

/**
 * A classic trace of version 3, with one thread. Each method is `[class, name, signature, file]`,
 * and each step is a method's index to enter it, or that index inverted (`~index`) to leave it.
 * A step takes 10 µs, of which 4 are on the CPU.
 */
export function classicTrace(methods, steps) {
  const table = methods.map((columns, at) => `0x${(4 * at).toString(16)}\t${columns.join("\t")}\n`);
  const key = `*version\n3\nclock=dual\npid=7\n*threads\n7\tmain\n*methods\n${table.join("")}*end\n`;
  const records = Buffer.alloc(14 * steps.length);
  steps.forEach((step, at) => {
    records.writeUInt16LE(7, 14 * at);
    records.writeUInt32LE(step < 0 ? 4 * ~step + 1 : 4 * step, 14 * at + 2);
    records.writeUInt32LE(4 * at, 14 * at + 6);
    records.writeUInt32LE(10 * at, 14 * at + 10);
  });
  return joined(key, "SLOW", u16(3, 32), u64(1_000_000, 14, 0), records);
}

/** A trace of version 4, in which a name can hold any bytes. */
export function packetTrace(packets) {
  const summary = sized("*version\n4\nclock=wall\nelapsed-time-usec=1000\npid=7\n*end\n");
  return joined("SLOW", u16(4), u64(1_000_000), zeros(18), packets, u8(3), summary);
}

export function threadPacket(tid, name) {
  return joined(u8(0), u32(tid), sized(name));
}

/** Declares method 0. */
export function methodPacket(columns) {
  return joined(u8(1), u64(0), sized(columns));
}

/** One call of method 0, which lasts 10 µs. */
export function callPacket(tid) {
  return joined(u8(2), u32(tid), u24(2), u32(4), u8(0, 0, 1, 10));
}

function sized(text) {
  return joined(u16(Buffer.byteLength(text)), text);
}
