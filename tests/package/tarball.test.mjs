// The package as a user gets it: packed, and installed outside the checkout with no network.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, preview } from "vite";
import { launchChromium } from "../browser/support/browsers.mjs";
import { convert, fixture, ROOT, tempFolder } from "../node/support/command.mjs";
import { addressOf } from "../node/support/server.mjs";

const TRACE = fixture("art", "app-startup.trace");
const PPROF = convert(TRACE, "pprof").bytes;

const project = tempFolder({ "package.json": '{ "type": "module" }' });
const installed = join(project, "node_modules", "tracemill");
// What `npm test` passes down would point npm at the checkout. A build would show in the cache.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name))),
  TRACEMILL_CACHE: join(project, "cache"),
};
const run = (program, ...args) => String(execFileSync(program, args, { cwd: project, env }));

const pack = ["pack", "--ignore-scripts", "--json", "--pack-destination", project];
const [{ filename, files }] = JSON.parse(execFileSync("npm", pack, { cwd: ROOT }));
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${filename}`);
cpSync(join(ROOT, "examples"), project, { recursive: true });

test("it holds only what was built, and needs no toolchain", () => {
  const others = files.map(({ path }) => path).filter((path) => !/^(dist\/|README)/.test(path));
  assert.deepEqual(others.sort(), ["LICENSE", "package.json"]);
  assert.equal(existsSync(env.TRACEMILL_CACHE), false);
});

test("npx tracemill convert works", () => {
  run("npx", "--offline", "tracemill", "convert", TRACE, "-o", "out.pb.gz");
  assert.deepEqual(readFileSync(join(project, "out.pb.gz")), PPROF);
});

test("tracemill serve has the page, with the notices and the source that they promise", async (t) => {
  const server = spawn(join(project, "node_modules/.bin/tracemill"), ["serve", "--port", "0"]);
  const address = await addressOf(server, t);
  const get = (path) => fetch(new URL(path, address));
  const [, script] = (await (await get("")).text()).match(/<script [^>]*src="([^"]+)"/);
  assert.match(await (await get(script)).text(), /THIRD-PARTY-NOTICES\.txt/);

  const notices = await (await get("THIRD-PARTY-NOTICES.txt")).text();
  assert.equal(notices, readFileSync(join(installed, "dist/THIRD-PARTY-NOTICES.txt"), "utf8"));
  const libraries = "abseil re2 protobuf zlib zstd xz opencsd libdwarf libiberty utfcpp";
  for (const name of [...libraries.split(" "), "musl", "Preact"]) {
    assert.match(notices, new RegExp(`^=+\n${name} `, "m"));
  }
  // The BSD licences ask for the holder's notice, which not every LICENSE file has.
  for (const section of notices.split(/^={100}\n/m).filter((text) => /^.*BSD-3/.test(text))) {
    assert.match(section, /^\W*(copyright +)?Copyright (\(c\)|\d)/m, section.split("\n")[0]);
  }
  assert.match(notices, /GNU LESSER GENERAL PUBLIC LICENSE/);

  const input = Buffer.from(await (await get("source.tar.gz")).arrayBuffer());
  const sources = String(execFileSync("tar", ["-tzf", "-"], { input }));
  for (const name of ["dwarf.h", "rust-demangle.c", "scripts/build.mjs", "wasm/host.h"]) {
    assert.ok(sources.includes(`${name}\n`), name);
  }
});

test("the example for Node works", () => {
  const said = run(process.execPath, "node/convert.mjs", TRACE, "example.pb.gz");
  assert.match(said, /^ART method trace, 6 threads\n(.*\n)*(\d+) of \2 bytes\n$/);
  assert.deepEqual(readFileSync(join(project, "example.pb.gz")), PPROF);
});

test("the example for bundlers works, built by Vite, in Chromium", async (t) => {
  const config = { root: join(project, "bundler"), configFile: false, logLevel: "error" };
  await build(config);
  const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls.local[0]);
  await page.setInputFiles("input", TRACE);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  assert.deepEqual(readFileSync(await download.path()), PPROF);
});

test("the types admit what is right and refuse what is wrong, for Node and for bundlers", () => {
  const inputs = { nodenext: '"perf.data"', preserve: 'new File([], "perf.data")' };
  for (const [module, input] of Object.entries(inputs)) {
    const source = `
      import { convert, type Report } from "tracemill";
      const inputs = [${input}];
      const result = await convert({ inputs, format: "fxt", options: { "max-depth": 3 } });
      export const parts: [Report, Uint8Array] = [result, result.bytes];
      // @ts-expect-error
      convert({ inputs, format: "pdf" });
      // @ts-expect-error
      convert({ inputs, format: "fxt", options: { "max-depth": "deep" } });`;
    writeFileSync(join(project, "use.ts"), source);
    const args = ["--noEmit", "--strict", "--target", "es2023", "--module", module, "use.ts"];
    const checked = spawnSync(join(ROOT, "node_modules/.bin/tsc"), args, { cwd: project });
    assert.deepEqual([String(checked.stdout), checked.status], ["", 0], module);
  }
});
