// One conversion of each family in Firefox, over WebDriver BiDi.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { after, before, test } from "node:test";
import puppeteer from "puppeteer-core";
import { findBrowser } from "../../scripts/setup/browsers.mjs";
import { tempFolder } from "../node/support/command.mjs";
import { HANG_MS } from "./support/browsers.mjs";
import { ART, byCommand, ETM, HITRACE, longTrace, SAMPLES } from "./support/recordings.mjs";
import { serve } from "./support/server.mjs";
import { eventually } from "./support/visit.mjs";

const downloads = tempFolder();
let server;
let browser;
let page;

before(async () => {
  server = await serve();
  browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("firefox-esr"),
    timeout: HANG_MS,
    defaultViewport: { width: 1200, height: 800 },
    extraPrefsFirefox: {
      "browser.download.folderList": 2,
      "browser.download.dir": downloads,
      "browser.download.alwaysOpenPanel": false,
      "network.dns.disabled": true,
    },
  });
  page = await browser.newPage();
  page.setDefaultTimeout(HANG_MS);
});

after(async () => {
  server.close();
  await browser?.close();
});

/** The picker for files takes no folder. */
function filesAt(path) {
  return statSync(path).isFile() ? path : readdirSync(path).map((name) => join(path, name));
}

for (const [recording, format, extension] of [
  [SAMPLES, "pprof", ".pb.gz"],
  [ETM, "fxt", ".fxt"],
  [ART, "fxt", ".fxt"],
  [HITRACE, "systrace", ".systrace"],
  // Large enough to go through the private file system.
  [{ input: longTrace(150_000), symbols: [] }, "systrace", ".systrace"],
]) {
  const { input, symbols } = recording;
  test(`Firefox shows ${basename(input)}, and saves the command's ${format}`, async () => {
    await page.goto(server.url);
    const picker = await page.$("input[type=file]");
    await picker.uploadFile(input, ...symbols.flatMap(filesAt));
    await eventually(async () => {
      const colorCount = await page.$eval(".chart canvas", (canvas) => {
        const { data } = canvas.getContext("2d").getImageData(2, 0, 1, 60);
        return new Set(new Uint32Array(data.buffer)).size;
      });
      assert.ok(colorCount > 1);
    });
    await page.click(`button.download[value=${format}]`);
    const expected = byCommand(recording, format);
    const saved = join(downloads, parse(input).name + extension);
    await eventually(() => assert.ok(readFileSync(saved).equals(expected)));
  });
}
