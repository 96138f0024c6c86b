// Bad files, cancelling, and workers that fail: the page says why, and goes on.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { allowMishaps, mishapBegun, planMishap } from "./support/mishaps.mjs";
import {
  ART,
  byCommand,
  ETM,
  fileOf,
  longTrace,
  SAMPLES,
  smallTrace,
} from "./support/recordings.mjs";
import { eventually, useChromium } from "./support/visit.mjs";

const visit = useChromium();
const ALERT = "[role=alert]";

test("an empty or unknown file is named, and leaves what is open alone", async (t) => {
  const tab = await visit(t);
  await tab.drop(fileOf("empty.data", ""));
  await tab.sees(ALERT, /empty\.data: .*empty/);
  await tab.open(smallTrace());
  assert.equal(await tab.page.locator(ALERT).count(), 0);
  await tab.drop(fileOf("chrome.json", '{"traceEvents":[]}'));
  await tab.sees(ALERT, /chrome\.json: .*Chrome JSON.*perfetto/);
  await tab.box("app.Job.load");
});

test("a cut recording is shown with its warning and its summary", async (t) => {
  const tab = await visit(t);
  await tab.open(fileOf("cut.trace", readFileSync(ART.input).subarray(0, 40_001)));
  await tab.button(/Read \d+ warning/).click();
  await tab.sees(".message.warning", /cut|ends/);
  await tab.sees(
    "[aria-label=Summaries]",
    /FormatART method trace.*Duration\d+ ms.*Threads\d.*Events/s,
  );
});

test("ETM with no binaries says which it needs, and goes on when they come", async (t) => {
  const tab = await visit(t);
  await tab.drop(ETM.input);
  await tab.sees(".notices", /binar/);
  await tab.showTab("Symbols");
  await tab.sees(".binary-report", /libdemo\.so.*Missing/);
  await tab.drop(ETM.symbols);
  await tab.sees(".binary-report", /libdemo\.so.*Found/);
  await tab.box(/^[A-Za-z]/);
});

for (const [system, name, line] of [
  ["Linux", "libdemo.so", "adb pull /data/local/tmp/libdemo.so ."],
  ["Linux", "a b'$(x);c", "adb pull '/data/local/tmp/a b'\\''$(x);c' ."],
  ["Linux", "a\nrm -r xy", undefined],
  ["Windows", "a b&c;d.so", 'adb pull "/data/local/tmp/a b&c;d.so" .'],
  ["Windows", "a b'$(x);c", undefined],
]) {
  test(`on ${system}, the line that fetches ${JSON.stringify(name)} is safe or absent`, async (t) => {
    const tab = await visit(t, { userAgent: system });
    const renamed = readFileSync(ETM.input, "latin1").replaceAll("libdemo.so", name);
    await tab.drop(
      fileOf("perf.data", Buffer.from(renamed, "latin1")),
      join(ETM.symbols[0], "threads"),
    );
    await tab.showTab("Symbols");
    await tab.sees(".binary-report", /Missing/);
    assert.deepEqual(await tab.page.locator(".command code").allTextContents(), line ? [line] : []);
  });
}

test("a binary of another build is not used, and both IDs are shown", async (t) => {
  const tab = await visit(t);
  const rebuilt = readFileSync(SAMPLES.symbols[0]);
  const noteHeader = "\x03\0\0\0GNU\0";
  rebuilt[rebuilt.indexOf(noteHeader) + noteHeader.length] ^= 1;
  await tab.drop(SAMPLES.input, fileOf("lantern", rebuilt));
  await tab.showTab("Symbols");
  await tab.sees(
    ".binary-report",
    /Wrong build ID.*Build ID[0-9a-f]{16}.*Not usedlantern.*Its ID[0-9a-f]{16}/,
  );
});

test("a wrong option is explained, and can be corrected", async (t) => {
  const tab = await visit(t);
  await tab.open(smallTrace());
  await tab.showTab("Options");
  const field = tab.page.getByLabel("--remove-method").first();
  await field.fill("(load");
  await field.press("Enter");
  await tab.sees(ALERT, /\(load/);
  await field.fill("load");
  await field.press("Enter");
  await tab.box("app.Job.draw");
  assert.ok(!(await tab.texts()).includes("app.Job.load"));
});

test("cancel ends a worker that answers nothing, and reading and converting work again", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  await planMishap(tab, "analyze", "hang");
  await tab.drop(ART.input);
  await mishapBegun(tab);
  await tab.button("Cancel").click();
  await tab.button("Read again").click();
  await tab.box(/main/);

  await planMishap(tab, "convert", "hang");
  await tab.formatButton("fxt").click();
  await mishapBegun(tab);
  await tab.sees(".progress", /Writing app-startup\.fxt/);
  await tab.button("Cancel").click();
  assert.ok((await tab.download("fxt")).bytes.equals(byCommand(ART, "fxt")));
  // The one that is shown, and the two spares.
  await eventually(() => assert.equal(tab.page.workers().length, 3));
});

for (const [method, kind, message] of [
  ["analyze", "memory", /more memory.*fewer threads/],
  ["analyze", "trap", /fault of its own/],
  ["flame", "trap", /fault of its own/],
]) {
  test(`the worker is replaced after ${kind} in ${method}`, async (t) => {
    const tab = await visit(t, { script: allowMishaps });
    await planMishap(tab, method, kind);
    await tab.drop(kind === "memory" ? longTrace(1_000_000) : ART.input);
    await tab.sees(ALERT, message);
    await tab.button("Read again").click();
    await tab.box(/main/);
  });
}

test("a full disk fails the export with a way forward, and leaves no file", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  await tab.open(longTrace(150_000));
  await planMishap(tab, "convert", "disk");
  await tab.formatButton("systrace").click();
  await tab.sees(ALERT, /no more room.*Free some space/);
  assert.equal((await tab.download("folded")).name, "long.folded");
  const stored = () =>
    tab.page.evaluate(async () => Array.fromAsync((await navigator.storage.getDirectory()).keys()));
  await eventually(async () => assert.doesNotMatch(String(await stored()), /output/));
});

test("with no private file system, a large output is made of Blobs", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  const input = longTrace(150_000);
  await tab.open(input);
  await planMishap(tab, "convert", "private");
  assert.ok((await tab.download("systrace")).bytes.equals(byCommand({ input }, "systrace")));
});
