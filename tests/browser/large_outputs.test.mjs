// The ways out for an output that is too large to wait in memory.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { allowMishaps, planMishap } from "./support/mishaps.mjs";
import { byCommand, fileOf, longTrace } from "./support/recordings.mjs";
import { SITE } from "./support/server.mjs";
import { eventually, useChromium } from "./support/visit.mjs";

const visit = useChromium();
const ALERT = "[role=alert]";
const input = longTrace(150_000);
const expected = byCommand({ input }, "systrace");

async function visitWithPipes(t, { site, recording = input } = {}) {
  const tab = await visit(t, { site, serviceWorkers: "allow", script: allowMishaps });
  await tab.untilControlled();
  await tab.open(recording);
  return tab;
}

/** Starts a download whose end never comes. */
async function stalledDownload(tab) {
  await planMishap(tab, "convert", "stall");
  const started = tab.page.waitForEvent("download");
  await tab.formatButton("systrace").click();
  return started;
}

test("what outgrows the storage goes to the downloads as it is written, under its name", async (t) => {
  const tab = await visitWithPipes(t, {
    recording: fileOf("相机 (it's); 5%.x", readFileSync(input)),
  });
  await planMishap(tab, "convert", "smallDisk");
  const { name, bytes } = await tab.download("systrace");
  assert.equal(name, "相机 (it's); 5%.systrace");
  assert.ok(bytes.equals(expected));
  await tab.sees(".outcomes", /Saved/);
  await eventually(async () => assert.doesNotMatch(String(await tab.storedNames()), /output/));
  assert.doesNotMatch(String(tab.server.requests.map(({ url }) => url)), /download/);
});

test("a cancel fails the download, so that no part of a file is left", async (t) => {
  const tab = await visitWithPipes(t);
  const download = await stalledDownload(tab);
  await tab.button("Cancel").click();
  assert.ok(await download.failure());
  assert.ok((await tab.download("systrace")).bytes.equals(expected));
});

test("leaving the page fails the download", async (t) => {
  const tab = await visitWithPipes(t);
  const download = await stalledDownload(tab);
  await tab.page.reload();
  assert.ok(await download.failure());
});

test("a download that is cancelled in the browser ends the export", async (t) => {
  const tab = await visitWithPipes(t);
  await (await stalledDownload(tab)).cancel();
  await tab.sees(ALERT, /browser stopped the download/);
});

test("if the service worker is ended, so are the download and the export", async (t) => {
  const tab = await visitWithPipes(t);
  const download = await stalledDownload(tab);
  const session = await tab.page.context().newCDPSession(tab.page);
  await session.send("ServiceWorker.enable");
  await session.send("ServiceWorker.stopAllWorkers");
  assert.ok(await download.failure());
  await tab.sees(ALERT, /browser stopped the download/);
});

function visitWithoutFrames(t) {
  const page = readFileSync(join(SITE, "index.html"), "utf8").replace("frame-src 'self';", "");
  return visitWithPipes(t, { site: { files: { "index.html": page } } });
}

test("under a policy that forbids frames, it goes through the browser's storage", async (t) => {
  const tab = await visitWithoutFrames(t);
  assert.ok((await tab.download("systrace")).bytes.equals(expected));
  assert.match(String(await tab.storedNames()), /output/);
});

test("under a policy that forbids frames, an output with no storage is made of Blobs", async (t) => {
  const tab = await visitWithoutFrames(t);
  await planMishap(tab, "convert", "private");
  assert.ok((await tab.download("systrace")).bytes.equals(expected));
});

test("it goes through the browser's storage, or straight to a chosen file", async (t) => {
  const script = () => {
    window.showSaveFilePicker = async () =>
      (await navigator.storage.getDirectory()).getFileHandle("chosen", { create: true });
  };
  const tab = await visit(t, { script });
  const storedSizes = () =>
    tab.page.evaluate(async () => {
      const entries = await Array.fromAsync((await navigator.storage.getDirectory()).values());
      const outputs = entries.filter(({ name }) => !name.includes(".scratch"));
      return Promise.all(outputs.map(async (entry) => (await entry.getFile()).size));
    });
  await tab.open(input);
  assert.ok((await tab.download("systrace")).bytes.equals(expected));
  assert.deepEqual(await storedSizes(), [expected.length]);

  await tab.button("Options and command for Systrace").click();
  await tab.button("Save as…").click();
  await tab.sees(".outcomes", /Saved chosen/);
  assert.deepEqual(await storedSizes(), [expected.length, expected.length]);
});

test("a full disk fails the export with a way forward, and leaves no file", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  await tab.open(input);
  await planMishap(tab, "convert", "disk");
  await tab.formatButton("systrace").click();
  await tab.sees(ALERT, /no more room.*Free some space/);
  assert.equal((await tab.download("folded")).name, "long.folded");
  await eventually(async () => assert.doesNotMatch(String(await tab.storedNames()), /output/));
});

test("with no private file system, a large output is made of Blobs", async (t) => {
  const tab = await visit(t, { script: allowMishaps });
  await tab.open(input);
  await planMishap(tab, "convert", "private");
  assert.ok((await tab.download("systrace")).bytes.equals(expected));
});

test("a chosen file that may not be written is no fault of the page's", async (t) => {
  const script = () => {
    window.showSaveFilePicker = async () => {
      const root = await navigator.storage.getDirectory();
      const folder = await root.getDirectoryHandle("gone", { create: true });
      const file = await folder.getFileHandle("chosen", { create: true });
      await root.removeEntry("gone", { recursive: true });
      return file;
    };
  };
  const tab = await visit(t, { script });
  await tab.open(input);
  await tab.button("Options and command for Systrace").click();
  await tab.button("Save as…").click();
  await tab.sees(ALERT, /could not use the file.*another folder/);
});

test("a temporary output is kept for two minutes after it was last saved", async (t) => {
  const tab = await visit(t);
  const { clock } = tab.page;
  await tab.open(input);
  await clock.install();
  await tab.download("systrace");
  await clock.fastForward(100_000);
  await tab.saveBy(tab.button("Save it again"));
  await clock.fastForward(100_000);
  assert.ok((await tab.saveBy(tab.button("Save it again"))).bytes.equals(expected));
  await clock.fastForward(150_000);
  await eventually(async () => assert.doesNotMatch(String(await tab.storedNames()), /output/));
  assert.equal(await tab.button("Save it again").count(), 0);
});
