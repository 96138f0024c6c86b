import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { convert, fixture, tempFolder, tracemill } from "./support/command.mjs";
import { zipOf, zstdOf } from "./support/made_archives.mjs";

const folded = (path, ...flags) => String(convert(path, "folded", flags).bytes);
const STREAMING = fixture("art", "v3-streaming.trace");

test("every layout of one trace gives the same stacks", () => {
  const expected = folded(STREAMING, "--measure", "cpu");
  assert.match(expected, /runWorker;com\.example\.larder\.images\.PhotoLoader\.load \d+$/m);
  for (const layout of ["v1-cpu", "v5-method-first-ns", "v5-time-first"]) {
    assert.equal(folded(fixture("art", `${layout}.trace`), "--measure", "cpu"), expected, layout);
  }
});

test("a compressed or zipped trace gives the same as the plain one", () => {
  const bytes = readFileSync(STREAMING);
  const folder = tempFolder({ zstd: zstdOf(bytes, 0), zip: zipOf("app.trace", bytes) });
  const stored = ["app.trace.gz", "app.trace.z"].map((name) => fixture("containers", name));
  for (const path of [...stored, join(folder, "zstd"), join(folder, "zip")]) {
    assert.equal(folded(path), folded(STREAMING), path);
  }
});

const PACKET = "\x0a\x04\x40\x01\x50\x01";
const FOREIGN = [
  [/Perfetto protobuf trace\n.*ui\.perfetto\.dev/, PACKET.repeat(3)],
  [/Chrome JSON trace\n.*ui\.perfetto\.dev/, '\ufeff{\r\n "traceEvents": [{"ph": "X"}]}'],
  [
    /`perf script`\n.*firefox/,
    "app 55 [001] 9.718807: 50000 cpu-clock:u: \n\t  13a12 main+0x2 (/app)\n",
  ],
  [/`perf script`\n.*firefox/, "app 55   9.718807:      50000 \n\t           13a12 main\n"],
  [
    /`perf script`\n.*firefox/,
    "     app 55/56   9.718807: cycles:   7f14bf367a12 main+0x2 (/app)\n",
  ],
];

test("a .trace of another tool is named, with the tool that opens it", () => {
  for (const [message, content] of FOREIGN) {
    const { status, stderr } = tracemill([
      "info",
      join(tempFolder({ "a.trace": content }), "a.trace"),
    ]);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
});
