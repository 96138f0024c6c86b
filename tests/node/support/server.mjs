import assert from "node:assert/strict";
import { once } from "node:events";

/** The address that a starting `tracemill serve` prints. The server is ended with the test. */
export async function addressOf(child, test) {
  test.after(() => child.kill());
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  const [address] = String(line).match(/http:\S+/) ?? assert.fail(`serve ended with ${line}`);
  return address;
}
