// Little-endian fields, for making binary files.

const unsigned =
  (size) =>
  (...values) => {
    const bytes = Buffer.alloc(size * values.length + 8);
    values.forEach((value, at) => {
      bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), size * at);
    });
    return bytes.subarray(0, -8);
  };

export const [u8, u16, u24, u32, u64] = [1, 2, 3, 4, 8].map(unsigned);
export const zeros = (size) => Buffer.alloc(size);

/** Joins bytes and text. Lists are taken apart. */
export function joined(...parts) {
  return Buffer.concat(
    parts.flat(2).map((part) => (typeof part === "string" ? Buffer.from(part) : part)),
  );
}
