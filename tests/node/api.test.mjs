import assert from "node:assert/strict";
import { createWriteStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { test } from "node:test";
import { convert, inspect, TracemillError } from "tracemill";
import { convert as byCommand, fixture, tempFolder } from "./support/command.mjs";

const TRACE = fixture("art", "app-startup.trace");
const ETM = fixture("etm", "threads-wide-framed.perf.data");
const ETM_SYMBOLS = fixture("etm", "symbols");

test("paths or bytes in, and a path, chunks or bytes out, all give the command's result", async () => {
  const expected = byCommand(TRACE, "fxt", ["--max-depth", "3"]).bytes;
  const request = { inputs: [TRACE], format: "fxt", options: { "max-depth": 3 } };
  const inputs = [{ name: "trace", bytes: readFileSync(TRACE) }];
  assert.ok(expected.equals((await convert({ ...request, inputs })).bytes));

  const path = join(tempFolder(), "out");
  await convert({ ...request, output: path });
  assert.ok(expected.equals(readFileSync(path)));

  const chunks = [];
  await convert({ ...request, output: { write: (chunk) => chunks.push(chunk) } });
  assert.ok(expected.equals(Buffer.concat(chunks)));
});

test("a stream, which writes its chunks later, can be the output", async () => {
  const request = { inputs: Array(20).fill(TRACE), format: "systrace" };
  const output = createWriteStream(join(tempFolder(), "out"));
  await convert({ ...request, output });
  await finished(output.end());
  assert.ok(readFileSync(output.path).equals((await convert(request)).bytes));
});

test("conversions can run side by side", async () => {
  const formats = ["pprof", "fxt", "folded"];
  const results = await Promise.all(formats.map((format) => convert({ inputs: [TRACE], format })));
  for (const [i, format] of formats.entries()) {
    assert.ok(byCommand(TRACE, format).bytes.equals(results[i].bytes));
  }
});

test("inspect reports the recording and its binaries", async () => {
  const report = await inspect({ inputs: [ETM], symbols: [ETM_SYMBOLS] });
  assert.ok(report.outputs.includes("autofdo"));
  assert.equal(report.binaries.filter(({ status }) => status === "found").length, 2);
});

test("progress never falls, and ends at the total", async () => {
  const seen = [];
  const inputs = Array(300).fill(TRACE);
  await convert({ inputs, format: "folded", onProgress: (progress) => seen.push(progress) });
  const total = 300 * readFileSync(TRACE).length;
  assert.deepEqual(seen.at(-1), { bytesRead: total, bytesTotal: total });
  assert.ok(seen.every(({ bytesRead }, i) => i === 0 || bytesRead >= seen[i - 1].bytesRead));
});

test("an abort rejects with its reason, and leaves no file", async () => {
  const folder = tempFolder();
  const controller = new AbortController();
  const reason = new Error("enough");
  const request = {
    inputs: Array(5000).fill(TRACE),
    format: "fxt",
    output: join(folder, "out"),
    signal: controller.signal,
    onProgress: ({ bytesRead }) => bytesRead > 0 && controller.abort(reason),
  };
  await assert.rejects(convert(request), reason);
  await assert.rejects(convert(request), reason);
  assert.deepEqual(readdirSync(folder), []);
});

test("a failure is a TracemillError with a kind and a remedy", async () => {
  const cases = [
    [{ inputs: [{ name: "note", bytes: Buffer.from("hello") }] }, "input", /^note: /],
    [{ inputs: [] }, "usage", /no recording/],
    [{ inputs: [{ name: "a", bytes: new ArrayBuffer(9) }] }, "usage", /unknown form/],
    [{ inputs: [readFileSync(TRACE)] }, "usage", /unknown form/],
    [{ format: undefined }, "usage", /no output format/],
    [{ format: "pdf" }, "usage", /no output format "pdf"/],
    [{ options: { depth: 1 } }, "usage", /no option --depth/],
    [{ format: "autofdo", options: { split: true } }, "usage", /several files/],
  ];
  for (const [change, kind, message] of cases) {
    const error = await convert({ inputs: [TRACE], format: "fxt", ...change }).catch((e) => e);
    assert.ok(error instanceof TracemillError && error.remedy);
    assert.match(error.message, message);
    assert.equal(error.kind, kind);
  }
});

test("a failure keeps the warnings about symbol files", async () => {
  const request = { inputs: [TRACE], symbols: [tempFolder()], format: "autofdo" };
  const { diagnostics } = await convert(request).catch((error) => error);
  assert.deepEqual(
    diagnostics.map(({ id }) => id),
    ["not-symbols"],
  );
});

test("what the caller's output throws comes back as it is", async () => {
  const error = new Error("the socket closed");
  const write = () => assert.fail(error);
  await assert.rejects(convert({ inputs: [TRACE], format: "fxt", output: { write } }), error);
});
