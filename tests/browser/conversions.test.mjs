// Files in, files out.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { COMMAND, tempFolder } from "../node/support/command.mjs";
import { zipOf } from "../node/support/made_archives.mjs";
import {
  ART,
  byCommand,
  ETM,
  fileOf,
  HITRACE,
  longTrace,
  SAMPLES,
  smallTrace,
} from "./support/recordings.mjs";
import { eventually, useChromium } from "./support/visit.mjs";

const visit = useChromium();

async function assertDownloads(tab, recording, format, args) {
  const { bytes } = await tab.download(format);
  assert.ok(
    bytes.equals(byCommand(recording, format, args)),
    `${format} differs from the command's`,
  );
}

for (const [family, recording] of Object.entries({ SAMPLES, ETM, ART, HITRACE })) {
  test(`${family}: a drop gives a flame graph, and the command's pprof, FXT and systrace`, async (t) => {
    const tab = await visit(t);
    await tab.open(recording.input, recording.symbols);
    await tab.box(/^[A-Za-z]/);
    for (const format of ["pprof", "fxt", "systrace"])
      await assertDownloads(tab, recording, format);
    assert.equal(await tab.formatButton("autofdo").count(), recording === ETM ? 1 : 0);
  });
}

test("ETM gives AutoFDO text, and a zip with a file for each binary", async (t) => {
  const tab = await visit(t);
  await tab.open(ETM.input, ETM.symbols);
  await assertDownloads(tab, ETM, "autofdo");
  await tab.button(/Options and command for AutoFDO/).click();
  await tab.page.getByLabel("--split").check();
  await assertDownloads(tab, ETM, "autofdo", ["--split", "--zip"]);
  await tab.sees(".outcomes", /Saved .*\.zip/);
});

test("each example opens with one click", async (t) => {
  const tab = await visit(t);
  await tab.sees("main", /Your files never leave this computer/);
  for (const name of [/samples/, /ETM/, /ART/, /hitrace/]) {
    await tab.button(name).click();
    await tab.box(/^[A-Za-z]/);
    await tab.button("Close all files").click();
  }
});

test("the picker takes files, and an exported pprof opens again", async (t) => {
  const tab = await visit(t);
  const [chooser] = await Promise.all([
    tab.page.waitForEvent("filechooser"),
    tab.button("Choose files").click(),
  ]);
  await chooser.setFiles(smallTrace());
  const { name, bytes } = await tab.download("pprof");
  assert.equal(name, "small.pb.gz");
  await tab.button("Close all files").click();
  await tab.open(fileOf(name, bytes));
  await tab.box("app.Job.load");
  assert.equal(await tab.page.getByRole("tab", { name: "Timeline" }).count(), 0);
  assert.equal(await tab.formatButton("fxt").count(), 0);
});

test("symbols can come first, in a folder among other files, and the recording in a zip", async (t) => {
  const tab = await visit(t);
  const others = Array.from({ length: 120 }, (_, at) => [`build/${at}.txt`, "notes"]);
  const folder = tempFolder({
    ...Object.fromEntries(others),
    "build/out/x": readFileSync(SAMPLES.symbols[0]),
  });
  await tab.drop(join(folder, "build"));
  await tab.sees("main", /Symbols are ready \(build\)/);
  await tab.open(fileOf("run.zip", zipOf("perf.data", readFileSync(SAMPLES.input))));
  await assertDownloads(tab, SAMPLES, "folded");
  assert.equal(await tab.page.getByRole("alert").count(), 0);
});

test("late symbols read the recording again, and keep the view, zoom and selection", async (t) => {
  const tab = await visit(t);
  await tab.open(SAMPLES.input);
  await tab.showTab("Symbols");
  await tab.sees(".binary-report", /lantern.*Missing/);
  await tab.showTab("Timeline");
  await tab.page.getByLabel("Thread", { exact: true }).selectOption({ index: 1 });
  await tab.page.locator(".chart").press("w");
  await tab.button("Select visible").click();
  await tab.box(/^\[la/);
  const kept = async () => [
    await tab.page.getByLabel("Thread", { exact: true }).inputValue(),
    await tab.page.locator(".chip").textContent(),
    await tab.texts(".ruler canvas"),
  ];
  const before = await kept();

  await tab.drop(SAMPLES.symbols);
  await tab.sees(".binary-report", /lantern.*Found.*names, source lines/);
  await eventually(async () => assert.doesNotMatch(String(await tab.texts()), /\[la/));
  await eventually(async () => assert.deepEqual(await kept(), before));
});

test("several recordings are shown one at a time or merged, and convert either way", async (t) => {
  const tab = await visit(t);
  const inputs = [smallTrace("a.trace"), longTrace(3)];
  await tab.open(inputs);
  const total = tab.page.getByLabel("Total", { exact: true });
  await tab.sees(total, /110 µs/);
  await tab.page.getByLabel("Recording", { exact: true }).selectOption({ label: "long.trace" });
  await tab.sees(total, /70.0 µs/);
  await tab.page.getByLabel("Recording", { exact: true }).selectOption({ label: "All 2 merged" });
  await tab.sees(total, /180 µs/);
  await assertDownloads(tab, { input: inputs }, "folded");

  const saved = [];
  tab.page.on("download", (download) => saved.push(download));
  await tab.page.getByLabel("One file for each").check();
  await tab.formatButton("folded").click();
  await eventually(() =>
    assert.deepEqual(
      saved.map((one) => one.suggestedFilename()),
      ["a.folded", "long.folded"],
    ),
  );
  assert.deepEqual(readFileSync(await saved[1].path()), byCommand({ input: inputs[1] }, "folded"));
});

test("the command line that is shown writes the download's bytes, selection and options included", async (t) => {
  const tab = await visit(t, { fragment: "#v=1&view=timeline&o.remove-method=^android.os|it's" });
  const input = fileOf("it's a $trace", readFileSync(ART.input));
  await tab.open(input);
  await tab.page.getByLabel("Thread", { exact: true }).selectOption({ index: 1 });
  await tab.page.locator(".chart").press("w");
  await tab.button("Select visible").click();
  await tab.button("Options and command for FXT").click();
  await tab.sees(".command", /--remove-method .* --tid \d+ --begin-ns \d+ --end-ns \d+/);
  const line = await tab.page.locator(".command code").textContent();
  const { name, bytes } = await tab.download("fxt");

  const env = { ...process.env, NODE: process.execPath, COMMAND };
  const script = `tracemill() { "$NODE" "$COMMAND" "$@"; }; ${line}`;
  const run = spawnSync("sh", ["-c", script], { cwd: dirname(input), env });
  assert.equal(run.status, 0, String(run.stderr));
  assert.ok(bytes.equals(readFileSync(join(dirname(input), name))));

  await tab.page.getByLabel("Only the selected thread and time").uncheck();
  await assertDownloads(tab, { input }, "fxt", ["--remove-method", "^android.os|it's"]);
});

test("of two processes' threads with one number, only the selected one is exported", async (t) => {
  const tab = await visit(t);
  const other = readFileSync(longTrace(3), "latin1").replace("pid=7", "pid=8");
  const input = [smallTrace(), fileOf("other.trace", Buffer.from(other, "latin1"))];
  await tab.open(input);
  await tab.page.getByLabel("Recording", { exact: true }).selectOption({ label: "All 2 merged" });
  await tab.page.getByLabel("Thread", { exact: true }).selectOption({ index: 1 });
  const folded = String((await tab.download("folded")).bytes);
  assert.match(folded, /load/);
  assert.doesNotMatch(folded, /tick/);
});
