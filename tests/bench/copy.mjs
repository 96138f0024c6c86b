// node copy.mjs INPUT OUTPUT SIZE: the least that a converter in Node must do.
import { openSync, readSync, writeSync } from "node:fs";

const [input, output, size] = process.argv.slice(2);
const chunk = new Uint8Array(1 << 20);
const [from, to] = [openSync(input, "r"), openSync(output, "w")];
while (readSync(from, chunk) > 0);
for (let left = Number(size); left > 0; ) {
  left -= writeSync(to, chunk, 0, Math.min(left, chunk.length));
}
