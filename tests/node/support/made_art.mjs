// Makes small ART method traces, for tests of what lies between the reader and the user.

/** Little-endian fields, each `[size, value]`. */
export function fields(...list) {
  return Buffer.concat(
    list.map(([size, value]) => {
      const bytes = Buffer.alloc(Math.max(size, 8));
      bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
      return bytes.subarray(0, size);
    }),
  );
}

/**
 * A classic trace of version 3, with one thread. Each method is `[class, name, signature, file]`,
 * and each step is a method's index to enter it, or that index inverted (`~index`) to leave it.
 * A step takes 10 µs, of which 4 are on the CPU.
 */
export function classicTrace(methods, steps, thread = "main") {
  const table = methods.map((columns, at) => `0x${(4 * at).toString(16)}\t${columns.join("\t")}\n`);
  const key = `*version\n3\nclock=dual\npid=7\n*threads\n7\t${thread}\n*methods\n${table.join("")}`;
  const records = Buffer.alloc(14 * steps.length);
  steps.forEach((step, at) => {
    records.writeUInt16LE(7, 14 * at);
    records.writeUInt32LE(step < 0 ? 4 * ~step + 1 : 4 * step, 14 * at + 2);
    records.writeUInt32LE(4 * at, 14 * at + 6);
    records.writeUInt32LE(10 * at, 14 * at + 10);
  });
  const header = fields([2, 3], [2, 32], [8, 1_000_000], [16, 14]);
  return Buffer.concat([Buffer.from(`${key}*end\nSLOW`), header, records]);
}

/** A trace of version 4, in which a name can hold any bytes. */
export function packetTrace(packets) {
  const summary = sized("*version\n4\nclock=wall\nelapsed-time-usec=1000\npid=7\n*end\n");
  const header = [Buffer.from("SLOW"), fields([2, 4], [8, 1_000_000], [18, 0])];
  return Buffer.concat([...header, ...packets, fields([1, 3]), summary]);
}

export function threadPacket(tid, name) {
  return Buffer.concat([fields([1, 0], [4, tid]), sized(name)]);
}

/** Declares method 0. */
export function methodPacket(columns) {
  return Buffer.concat([fields([1, 1], [8, 0]), sized(columns)]);
}

/** One call of method 0, which lasts 10 µs. */
export function callPacket(tid) {
  return Buffer.concat([fields([1, 2], [4, tid], [3, 2], [4, 4]), Buffer.from([0, 0, 1, 10])]);
}

function sized(text) {
  return Buffer.concat([fields([2, Buffer.byteLength(text)]), Buffer.from(text)]);
}
