// Drives the page as a user does. Nothing here waits for a time: it waits for a result.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dropPaths, HANG_MS, launchChromium } from "./browsers.mjs";
import { serve } from "./server.mjs";

/** Runs `check` until it no longer throws, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + HANG_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(20);
    }
  }
}

/** Runs in the page. Keeps, on each canvas, the texts of its last frame and where they are. */
function recordTexts() {
  const { prototype } = CanvasRenderingContext2D;
  const { fillText, setTransform } = prototype;
  prototype.setTransform = function (...args) {
    this.canvas.texts = [];
    setTransform.apply(this, args);
  };
  prototype.fillText = function (text, x, y) {
    this.canvas.texts?.push({ text, x, y, font: this.font });
    fillText.call(this, text, x, y);
  };
}

class Visit {
  constructor(page, server) {
    this.page = page;
    this.server = server;
  }

  drop(...paths) {
    return dropPaths(this.page, paths.flat());
  }

  /** Drops files, and waits for their chart. */
  async open(...paths) {
    await this.drop(...paths);
    await this.page.waitForSelector(".chart[aria-busy=false]");
  }

  /** Waits until the service worker has taken over. */
  untilControlled() {
    return eventually(async () =>
      assert.ok(await this.page.evaluate(() => !!navigator.serviceWorker.controller)),
    );
  }

  /** The names in the site's private storage. */
  storedNames() {
    return this.page.evaluate(async () =>
      Array.fromAsync((await navigator.storage.getDirectory()).keys()),
    );
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  showTab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  /** Waits until an element's text matches. */
  sees(locator, pattern) {
    const element = typeof locator === "string" ? this.page.locator(locator) : locator;
    return eventually(async () =>
      assert.match((await element.allTextContents()).join("\n"), pattern),
    );
  }

  /** What the canvas has drawn: `{text, x, y, font}`, in the page's coordinates. */
  drawn(selector = ".chart canvas") {
    return this.page.$eval(selector, (canvas) => {
      const { left, top } = canvas.getBoundingClientRect();
      return (canvas.texts ?? []).map((one) => ({ ...one, x: left + one.x, y: top + one.y }));
    });
  }

  async texts(selector) {
    return (await this.drawn(selector)).map(({ text }) => text);
  }

  /** Waits for a box with this label, or one that matches it. */
  box(label) {
    const matches = ({ text }) => (typeof label === "string" ? text === label : label.test(text));
    return eventually(async () => {
      const drawn = await this.drawn();
      return drawn.find(matches) ?? assert.fail(`no ${label} in ${drawn.map(({ text }) => text)}`);
    });
  }

  async hover(label) {
    const { x, y } = await this.box(label);
    await this.page.mouse.move(x, y);
    return this.page.getByRole("tooltip");
  }

  /** The cells of a table's rows. */
  rows(table = "Functions") {
    return this.page
      .locator(`table[aria-label="${table}"] tbody tr`)
      .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  }

  /** Returns the `name` and `bytes` of what a click saves. */
  async saveBy(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  formatButton(format) {
    return this.page.locator(`button.download[value="${format}"]`);
  }

  download(format) {
    return this.saveBy(this.formatButton(format));
  }
}

/**
 * Shares one Chromium among a file's tests. Returns `visit(t, options)`, which opens the page in a
 * new context, on a server of its own. An uncaught error in the page fails the test.
 */
export function useChromium() {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  return async (t, { site, fragment = "", script, ...options } = {}) => {
    const server = await serve(site);
    const defaults = { viewport: { width: 1400, height: 800 }, reducedMotion: "reduce" };
    const context = await browser.newContext({ serviceWorkers: "block", ...defaults, ...options });
    const errors = [];
    t.after(async () => {
      await context.close();
      server.close();
      assert.deepEqual(errors, []);
    });
    context.setDefaultTimeout(HANG_MS);
    await context.addInitScript(recordTexts);
    if (script) await context.addInitScript(script);
    const page = await context.newPage();
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(server.url + fragment);
    return new Visit(page, server);
  };
}
