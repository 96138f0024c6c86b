// Bad files, cancelling, and workers that fail: the page says why, and goes on.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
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

test("emptying one of an option's boxes leaves the others as they apply", async (t) => {
  const tab = await visit(t, { fragment: "#v=1&o.remove-method=load&o.remove-method=draw" });
  await tab.open(smallTrace());
  await tab.showTab("Options");
  const boxes = tab.page.getByLabel("--remove-method");
  const words = () => boxes.evaluateAll((all) => all.map(({ value }) => value));
  await boxes.nth(1).fill("parse");
  await boxes.first().fill("");
  await boxes.first().press("Enter");
  await eventually(async () => assert.deepEqual(await words(), ["parse", ""]));
  await tab.button("Clear all").click();
  await eventually(async () => assert.deepEqual(await words(), [""]));
});

test("a file that was made anew and dropped again takes the old one's place", async (t) => {
  const tab = await visit(t);
  const input = smallTrace();
  await tab.open(input);
  copyFileSync(longTrace(3), input);
  utimesSync(input, 1, 1);
  await tab.drop(input);
  await tab.box("app.Job.tick");
  assert.equal(await tab.page.getByLabel("Recording", { exact: true }).count(), 0);
  assert.equal(await tab.page.locator(ALERT).count(), 0);
});

test("an export does not go without symbols that have changed since they were shown", async (t) => {
  const tab = await visit(t);
  const binary = fileOf("lantern", readFileSync(SAMPLES.symbols[0]));
  await tab.open(SAMPLES.input, binary);
  writeFileSync(binary, "rebuilt");
  utimesSync(binary, 1, 1);
  await tab.formatButton("folded").click();
  await tab.sees(ALERT, /lantern: the file has changed/);
});

test("a file that has become shorter is not taken for a cut recording", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  await planMishap(tab, "analyze", "shortened");
  await tab.drop(ART.input);
  await tab.sees(ALERT, /app-startup\.trace: the file has changed/);
});

test("a file of many blocks is read right with no byte streams", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  const input = longTrace(400_000);
  await tab.open(input);
  await planMishap(tab, "convert", "plainStreams");
  assert.ok((await tab.download("folded")).bytes.equals(byCommand({ input }, "folded")));
});
