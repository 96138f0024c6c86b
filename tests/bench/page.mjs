// Times the built page in Chromium, as a user would drive it. A job is {inputs, symbols}, both lists
// of paths. Alone: node tests/bench/page.mjs INPUT... [--symbols PATH]... [--to FORMAT]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { dropPaths, launchChromiumProfile } from "../browser/support/browsers.mjs";
import { serve } from "../browser/support/server.mjs";
import { FLOOR_FILES } from "./page_floor.mjs";

const WINDOW = { width: 1440, height: 900 };
const PATIENCE_MS = 30 * 60_000;
/** The least time in which a user who has opened the page finds a file to drop. */
const IDLE_MS = 500;
const CHART = ".chart[aria-busy=false]";
const PICTURE = `${CHART}, .hot-binary`;

/** Runs in the page. Notes the drop, and when `selector` first matches, which it can also click. */
function watch({ selector, clicks }) {
  const now = () => performance.timeOrigin + performance.now();
  const seen = { longestTaskMs: 0 };
  // The browser reports only tasks over 50 ms. A timer's lateness shows shorter ones too.
  let lastTick;
  const tick = () => {
    const time = now();
    seen.longestTaskMs = Math.max(seen.longestTaskMs, time - (lastTick ?? time) - 4);
    lastTick = time;
    if (!clicks && !seen.matched) setTimeout(tick, 4);
  };
  const onDrop = () => {
    seen.dropped = now();
    tick();
  };
  addEventListener("drop", onDrop, { capture: true });
  window.watched = new Promise((finish, fail) => {
    const observer = new MutationObserver(() => {
      const alert = document.querySelector("[role=alert]");
      if (alert) fail(new Error(alert.textContent));
      const element = document.querySelector(selector);
      if (!element) return;
      observer.disconnect();
      if (clicks) element.click();
      setTimeout(() => finish(Object.assign(seen, { matched: now() })));
    });
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  });
}

/**
 * Runs in the page. Zooms in, pans both ways and zooms out, by one wheel event a frame. A frame's
 * time is from its start until the main thread has drawn it; its interval is to the next one's start.
 */
async function panAndZoom() {
  const canvas = document.querySelector(".chart canvas");
  const { left, top, width } = canvas.getBoundingClientRect();
  const at = { clientX: left + width * 0.4, clientY: top + 60, cancelable: true };
  const moves = [
    { ctrlKey: true, deltaY: -6 },
    { deltaX: 25 },
    { ctrlKey: true, deltaY: -8 },
    { deltaX: -25 },
    { ctrlKey: true, deltaY: 14 },
  ];
  const { port1, port2 } = new MessageChannel();
  const times = [];
  const starts = [];
  for (const move of moves.flatMap((one) => Array(60).fill(one))) {
    await new Promise((done) => {
      port1.onmessage = done;
      requestAnimationFrame(() => {
        starts.push(performance.now());
        port2.postMessage(null);
      });
      canvas.dispatchEvent(new WheelEvent("wheel", { ...at, ...move }));
    });
    times.push(performance.now() - starts.at(-1));
  }
  const at95 = (values) => values.sort((a, b) => a - b)[Math.floor(values.length * 0.95)];
  const intervals = starts.slice(1).map((start, index) => start - starts[index]);
  return { p95Ms: at95(times), worstMs: Math.max(...times), intervalP95Ms: at95(intervals) };
}

/** Runs in the page. Zooms far in, and returns how long the detail then takes; 0 if none is read. */
async function zoomToDetail() {
  const REST_MS = 1500;
  const canvas = document.querySelector(".chart canvas");
  const { left, top, width } = canvas.getBoundingClientRect();
  const at = { clientX: left + width * 0.4, clientY: top + 60, cancelable: true };
  let [began, taken] = [0, 0];
  const isReading = () => document.querySelector(".floating .progress") !== null;
  new MutationObserver(() => {
    if (isReading()) began ||= performance.now();
    else if (began) [began, taken] = [0, performance.now() - began];
  }).observe(document.body, { subtree: true, childList: true });
  for (let turn = 0; turn < 60; turn++) {
    canvas.dispatchEvent(new WheelEvent("wheel", { ...at, ctrlKey: true, deltaY: -20 }));
    await new Promise(requestAnimationFrame);
  }
  do await new Promise((done) => setTimeout(done, REST_MS));
  while (isReading());
  return taken / 1000;
}

async function showTimeline(page) {
  await page.keyboard.press("2");
  await page.waitForSelector(`${CHART}[aria-label=Timeline]`);
}

export async function openBench() {
  const folder = mkdtempSync(join(tmpdir(), "tracemill-page-bench-"));
  const server = await serve();
  const floorServer = await serve({ files: FLOOR_FILES });
  const context = await launchChromiumProfile(join(folder, "profile"), {
    viewport: WINDOW,
    downloadsPath: join(folder, "downloads"),
  });
  context.setDefaultTimeout(PATIENCE_MS);

  /** Gives `use` a new tab, and what drops the job on it and waits until `selector` matches. */
  async function inTab({ inputs, symbols = [], url = server.url }, use) {
    const page = await context.newPage();
    try {
      await page.goto(url);
      await page.evaluate(() => navigator.serviceWorker.ready);
      await page.waitForTimeout(IDLE_MS);
      return await use(page, async (selector, clicks = false) => {
        await page.evaluate(watch, { selector, clicks });
        await dropPaths(
          page,
          [...inputs, ...symbols].map((path) => resolve(path)),
        );
        return page.evaluate(() => window.watched);
      });
    } finally {
      const session = await context.newCDPSession(page);
      const { origin } = new URL(server.url);
      await session.send("Storage.clearDataForOrigin", { origin, storageTypes: "file_systems" });
      await page.close();
    }
  }

  return {
    timePicture: (job) =>
      inTab(job, async (_page, drop) => {
        const { dropped, matched, longestTaskMs } = await drop(PICTURE);
        return { seconds: (matched - dropped) / 1000, longestTaskMs };
      }),

    /** The download is asked for as soon as its button is there. The file lasts until `close`. */
    timeOutput: (job) =>
      inTab(job, async (page, drop) => {
        const failure = page.waitForSelector(".outcomes [role=alert]").then(async (alert) => {
          throw new Error(await alert.textContent());
        });
        const [download, { dropped }] = await Promise.all([
          Promise.race([page.waitForEvent("download"), failure]),
          drop(`button.download[value="${job.format}"]`, true),
        ]);
        const path = await download.path();
        return { seconds: (Date.now() - dropped) / 1000, path, bytes: statSync(path).size };
      }),

    /** What the browser takes to read the input and save `bytes`, with no conversion. */
    timeFloor: (job, bytes) =>
      inTab(
        { inputs: job.inputs, url: `${floorServer.url}?bytes=${bytes}` },
        async (page, drop) => {
          const [download, { dropped }] = await Promise.all([
            page.waitForEvent("download"),
            drop(".read"),
          ]);
          const path = await download.path();
          const seconds = (Date.now() - dropped) / 1000;
          assert.equal(statSync(path).size, bytes);
          rmSync(path);
          return { seconds };
        },
      ),

    timeFrames: (job, { hasTimeline = true } = {}) =>
      inTab(job, async (page, drop) => {
        const { longestTaskMs } = await drop(PICTURE);
        const flame = await page.evaluate(panAndZoom);
        if (!hasTimeline) return { flame, longestTaskMs };
        await showTimeline(page);
        return { flame, timeline: await page.evaluate(panAndZoom), longestTaskMs };
      }),

    timeZoom: (job) =>
      inTab(job, async (page, drop) => {
        const { dropped, matched } = await drop(PICTURE);
        await showTimeline(page);
        const zoomSeconds = await page.evaluate(zoomToDetail);
        return { pictureSeconds: (matched - dropped) / 1000, zoomSeconds };
      }),

    async close() {
      await context.close();
      server.close();
      floorServer.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values, positionals } = parseArgs({
    options: { symbols: { type: "string", multiple: true }, to: { type: "string" } },
    allowPositionals: true,
  });
  const job = { inputs: positionals, symbols: values.symbols, format: values.to };
  const bench = await openBench();
  try {
    console.log(await (job.format ? bench.timeOutput(job) : bench.timePicture(job)));
    if (!job.format) console.log(await bench.timeFrames(job), await bench.timeZoom(job));
  } finally {
    await bench.close();
  }
}
