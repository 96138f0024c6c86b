// What a team's copy of the page asks for and sends. Every server here is the test's own.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { tempFolder, tracemill } from "../node/support/command.mjs";
import { launchChromiumProfile } from "./support/browsers.mjs";
import { allowMishaps, mishapBegun, planMishap } from "./support/mishaps.mjs";
import {
  ART,
  byCommand,
  ETM,
  fileOf,
  HITRACE,
  SAMPLES,
  smallTrace,
} from "./support/recordings.mjs";
import { SITE, serve } from "./support/server.mjs";
import { eventually, useChromium } from "./support/visit.mjs";

const visit = useChromium();

const withConfig = (config, files) => ({
  files: { "config.json": JSON.stringify(config), ...files },
});

async function otherOrigin(t, files) {
  const server = await serve({ folder: tempFolder(), files });
  t.after(server.close);
  return server;
}

test("under a sub-path, only the page's own files are asked for, and nothing is sent", async (t) => {
  const base = "/tools/trace%20mill/";
  const tab = await visit(t, { site: { base }, serviceWorkers: "allow" });
  const urls = [];
  tab.page.context().on("request", (request) => urls.push(request.url()));
  await tab.open(fileOf("secret.data", readFileSync(SAMPLES.input)), SAMPLES.symbols);
  await tab.page.getByRole("searchbox").fill("secret");
  await tab.showTab("Timeline");
  await tab.download("pprof");
  await tab.untilControlled();

  assert.ok(
    urls.every((url) => url.startsWith("blob:") || url.startsWith(tab.server.url)),
    String(urls),
  );
  for (const { method, url, headers, body } of tab.server.requests) {
    const name = url.replace(base, "");
    assert.ok(name === "config.json" || existsSync(join(SITE, name)), url);
    assert.deepEqual([method, body.length], ["GET", 0]);
    assert.doesNotMatch(JSON.stringify(headers), /secret|lantern/);
  }
  assert.equal(new URL(tab.page.url()).hash, "#v=1&view=timeline");
});

test("a first visit fetches at most 1.2 MB, gzipped", async (t) => {
  const tab = await visit(t, { serviceWorkers: "allow" });
  await tab.untilControlled();
  const paths = new Set(
    tab.server.requests.map(({ url }) => join(SITE, url.replace(/\/$/, "/index.html"))),
  );
  const module = readFileSync([...paths].find((path) => path.endsWith(".wasm")));
  const isQuick =
    WebAssembly.Module.customSections(new WebAssembly.Module(module), "name").length > 0;
  if (isQuick) return t.skip("the quick build keeps its functions' names");
  const sizes = [...paths].filter(existsSync).map((path) => gzipSync(readFileSync(path)).length);
  const total = sizes.reduce((sum, size) => sum + size);
  t.diagnostic(`${total} bytes`);
  assert.ok(total <= 1_200_000, `${total} bytes`);
});

test("with no header from the host, neither page nor worker can reach another origin", async (t) => {
  const other = await otherOrigin(t, { "index.html": "reached" });
  const tab = await visit(t);
  await tab.open(smallTrace());
  const reaches = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => true,
      () => false,
    );
  for (const scope of [tab.page, tab.page.workers()[0]]) {
    assert.equal(await scope.evaluate(reaches, tab.server.url), true);
    assert.equal(await scope.evaluate(reaches, other.url), false);
  }
  assert.deepEqual(other.requests, []);
});

test("after one visit, every format converts with the server gone", async (t) => {
  const site = { base: "/team/", ...withConfig({ defaults: { view: "timeline" } }) };
  const tab = await visit(t, { site, serviceWorkers: "allow" });
  await tab.untilControlled();
  tab.server.close();
  await tab.page.reload();
  const formats = [
    [SAMPLES, ["pprof", "fxt", "systrace", "folded", "gecko"]],
    [ETM, ["branch-list", "autofdo", "bolt"]],
  ];
  for (const [recording, ids] of formats) {
    await tab.open(recording.input, recording.symbols);
    await tab.page.waitForSelector("[aria-label=Timeline]");
    for (const id of ids)
      assert.ok((await tab.download(id)).bytes.equals(byCommand(recording, id)), id);
    await tab.button("Close all files").click();
  }
});

test("an update is taken whole, when the user asks, and not during a conversion", async (t) => {
  const tab = await visit(t, { serviceWorkers: "allow", script: allowMishaps });
  const { page, server } = tab;
  await tab.untilControlled();
  await tab.open(smallTrace());
  await planMishap(tab, "convert", "hang");
  await tab.formatButton("fxt").click();
  await mishapBegun(tab);

  const read = (name) => readFileSync(join(SITE, name), "utf8");
  const [script] = /assets\/index-[^"]+\.js/.exec(read("index.html"));
  const renamed = (name) => read(name).replaceAll(script, "assets/next.js");
  const install = () =>
    page.evaluate(async () => {
      const worker = (await (await navigator.serviceWorker.ready).update()).installing;
      await new Promise((resolve) => worker.addEventListener("statechange", resolve));
      return worker.state;
    });
  server.files["assets/next.js"] = `${read(script)};window.isNext=true`;
  server.files["service-worker.js"] = renamed("service-worker.js").replace('"version":"', "$&next");
  assert.equal(await install(), "redundant", "half of a deployment is refused");
  server.files["index.html"] = renamed("index.html");
  assert.equal(await install(), "installed");
  assert.equal(await tab.button("Reload to update").count(), 0);

  await tab.button("Cancel").click();
  await tab.download("fxt");
  server.close();
  await Promise.all([page.waitForEvent("load"), tab.button("Reload to update").click()]);
  assert.equal(await page.evaluate(() => window.isNext), true);
  assert.equal((await page.evaluate(() => caches.keys())).length, 1);
  await tab.open(smallTrace());
});

test("the page can be installed, and opens the files that the desktop gives it", async (t) => {
  const server = await serve({ base: "/team/" });
  const context = await launchChromiumProfile(tempFolder());
  t.after(() => context.close().then(server.close));
  await context.addInitScript(() => {
    const setConsumer = (consume) => Object.assign(window, { consume });
    Object.defineProperty(window, "launchQueue", { value: { setConsumer } });
  });
  const page = await context.newPage();
  await page.goto(server.url);
  const session = await context.newCDPSession(page);
  assert.deepEqual((await session.send("Page.getInstallabilityErrors")).installabilityErrors, []);
  const { data, errors } = await session.send("Page.getAppManifest");
  assert.deepEqual(errors, []);
  assert.ok(JSON.stringify(JSON.parse(data).file_handlers).includes('".trace"'));

  await page.evaluate(
    (bytes) => {
      const getFile = async () => new File([new Uint8Array(bytes)], "launched.trace");
      return window.consume({ files: [{ getFile }] });
    },
    [...readFileSync(smallTrace())],
  );
  await page.waitForSelector(".chart[aria-busy=false]", { timeout: 0 });
  assert.equal(await page.title(), "launched.trace – Tracemill");
});

// Never change these two: they stand for what users have saved and sent.
test("links and preferences of version 1 open, and what is unknown in them is passed over", async (t) => {
  const fragment =
    "#v=1&view=flame&inverted=1&measure=calls&o.remove-method=load&o.remove-method=draw&o.split=&later=x&o.later=x";
  const script = () => localStorage.setItem("tracemill.preferences", '{"v":1,"theme":"dark"}');
  const tab = await visit(t, { fragment, script });
  await tab.sees("[role=alert]", /^The option "later" is unknown[^\n]*$/);
  await tab.open(smallTrace());
  assert.deepEqual(await tab.texts(), ["app.Job.parse", "app.Job.main", "app.Job.main"]);
  await tab.sees(".status-bar", /^calls/);
  assert.equal(await tab.page.locator("html").getAttribute("data-theme"), "dark");
  await tab.button("Inverted").click();
  assert.equal(
    new URL(tab.page.url()).hash,
    "#v=1&view=flame&measure=calls&o.remove-method=load&o.remove-method=draw&o.split=",
  );
});

test("config.json sets defaults, and a symbol store supplies what is missing", async (t) => {
  const store = join(tempFolder(), "store");
  assert.equal(tracemill(["symbol-store", ...SAMPLES.symbols, "-o", store]).status, 0);
  const names = readdirSync(store, { recursive: true }).filter((name) =>
    /(debuginfo|executable)$/.test(name),
  );
  const files = Object.fromEntries(
    names.map((name) => [`symbols/${name}`, readFileSync(join(store, name))]),
  );
  const config = { symbolStore: "symbols", defaults: { options: { "max-depth": 4 } } };
  const tab = await visit(t, { site: withConfig(config, files) });
  await tab.drop(SAMPLES.input);
  await tab.showTab("Symbols");
  await tab.sees(".binary-report", /lantern.*Found.*symbol store/);
  await tab.showTab("Export");
  assert.deepEqual(
    (await tab.download("folded")).bytes,
    byCommand(SAMPLES, "folded", ["--max-depth", "4"]),
  );
  const asked = tab.server.requests
    .map(({ url }) => url)
    .filter((url) => url.startsWith("/symbols"));
  for (const url of asked)
    assert.match(url, /^\/symbols\/buildid\/[0-9a-f]+\/(debuginfo|executable)$/);
  assert.equal(new Set(asked).size, asked.length);
});

test("a store on another origin is refused, and a broken config.json offers no viewer", async (t) => {
  const other = await otherOrigin(t);
  const tab = await visit(t, { site: withConfig({ symbolStore: other.url }) });
  await tab.open(SAMPLES.input);
  await tab.sees(
    "[role=alert]",
    /config\.json is not used: symbolStore must be on the page's own origin/,
  );
  assert.equal(await tab.button(/Open in/).count(), 0);
  assert.deepEqual(other.requests, []);
});

test("a config.json that the host will not give offers no viewer", async (t) => {
  const tab = await visit(t, { site: { files: { "config.json": 401 } } });
  await tab.open(SAMPLES.input);
  await tab.sees("[role=alert]", /config\.json is not used: .*status 401/);
  assert.equal(await tab.button(/Open in/).count(), 0);
});

test("while the host fails, the config.json of the last visit holds", async (t) => {
  const site = withConfig({ defaults: { view: "timeline" } });
  const tab = await visit(t, { site, serviceWorkers: "allow" });
  await tab.untilControlled();
  tab.server.files["config.json"] = 503;
  await tab.page.reload();
  await tab.open(smallTrace());
  assert.equal(await tab.page.locator(".chart").getAttribute("aria-label"), "Timeline");
});

/** Runs in the stand-in viewer. Like a viewer that is still loading, it lets the first pings pass. */
function standIn() {
  let pings = 0;
  window.received = new Promise((resolve) => {
    addEventListener("message", ({ data, source, origin }) => {
      const buffer = data.perfetto?.buffer ?? (data.name === "inject-profile" && data.profile);
      if (buffer)
        resolve({ name: data.perfetto?.fileName, bytes: new Uint8Array(buffer).toBase64() });
      else if (++pings < 3) return;
      else if (data === "PING") source.postMessage("PONG", origin);
      else if (data.name === "ready:request")
        source.postMessage({ name: "ready:response" }, origin);
    });
  });
}

async function visitWithViewers(t, viewerPage = `<script>(${standIn})()</script>`) {
  const viewer = await otherOrigin(t, {
    "index.html": viewerPage,
    "from-post-message/index.html": viewerPage,
  });
  const tab = await visit(t, {
    site: withConfig({ viewers: { perfetto: viewer.url, firefoxProfiler: viewer.url } }),
  });
  const openBy = async (name) =>
    (await Promise.all([tab.page.waitForEvent("popup"), tab.button(name).click()]))[0];
  return { tab, viewer, openBy };
}

async function receivedBy(popup) {
  await popup.waitForLoadState();
  const { name, bytes } = await popup.evaluate(() => window.received);
  return { name, bytes: Buffer.from(bytes, "base64") };
}

for (const [name, recording, format, args, path] of [
  ["Perfetto", ART, "fxt", [], "/"],
  ["Perfetto", HITRACE, "systrace", ["--wakeup-as-waking"], "/"],
  ["Firefox Profiler", SAMPLES, "gecko", [], "/from-post-message/"],
]) {
  test(`${name} is handed ${format}, on a click and by message`, async (t) => {
    const { tab, viewer, openBy } = await visitWithViewers(t);
    await tab.open(recording.input, recording.symbols);
    assert.deepEqual(viewer.requests, []);
    const { bytes } = await receivedBy(await openBy(`Open in ${name}`));
    assert.ok(bytes.equals(byCommand(recording, format, args)));
    assert.equal(viewer.requests[0].url, path);
    await tab.sees(".outcomes", /Sent to/);
  });
}

test("a file too large for a viewer is held back with a warning, until the user insists", async (t) => {
  const { tab, openBy } = await visitWithViewers(t);
  await tab.open(smallTrace());
  await tab.page.evaluate(() => {
    const size = Object.getOwnPropertyDescriptor(Blob.prototype, "size").get;
    Object.defineProperty(Blob.prototype, "size", {
      get() {
        return this instanceof File ? size.call(this) : 6e8;
      },
    });
  });
  await tab.button("Open in Perfetto").click();
  await tab.sees("[role=alert]", /600 MB.*too large for Perfetto/);
  await eventually(() => assert.equal(tab.page.context().pages().length, 1));
  assert.equal((await receivedBy(await openBy("Open it anyway"))).name, "small.fxt");
});

test("a viewer that is closed before it answers leaves a download", async (t) => {
  const { tab, openBy } = await visitWithViewers(t, "<p>Loading</p>");
  await tab.open(smallTrace());
  await (await openBy("Open in Perfetto")).close();
  await tab.sees("[role=alert]", /Perfetto was closed/);
  assert.equal((await tab.saveBy(tab.button("Download it"))).name, "small.fxt");
});
