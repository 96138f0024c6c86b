// `tracemill serve`, on a copy of the command that has a small site of its own.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { COMMAND, tempFolder } from "./support/command.mjs";
import { addressOf } from "./support/server.mjs";

const folder = tempFolder({
  "cli.js": readFileSync(COMMAND),
  "tracemill.wasm": readFileSync(join(COMMAND, "../tracemill.wasm")),
  "web/index.html": "<title>page</title>",
  "web/sw.js": "// worker",
  "web/app.webmanifest": "{}",
  "web/assets/core-1a2b.wasm": "module ".repeat(1000),
  "web/assets/style-1a2b.css": "body {}",
  "web/examples/größe 1.trace": "trace",
  "web/.hidden": "secret",
  "web-private/file": "secret",
  "team/config.json": "{}",
  "team/index.html": "not the page",
  secret: "secret",
});
symlinkSync("../secret", join(folder, "web/link"));

const serveArgs = (...args) => [join(folder, "cli.js"), "serve", ...args];

/** Starts a server, and returns a function that sends it a request with the path as it is. */
async function serve(t, ...args) {
  const child = spawn(process.execPath, serveArgs("--port", "0", ...args));
  const { hostname, port } = new URL(await addressOf(child, t));
  assert.equal(hostname, "127.0.0.1");
  const ask = async (path, options) => {
    const [response] = await once(request({ hostname, port, path, ...options }).end(), "response");
    const body = Buffer.concat(await response.toArray());
    return { status: response.statusCode, headers: response.headers, body };
  };
  return Object.assign(ask, { port });
}

test("files come with their types", async (t) => {
  const ask = await serve(t);
  const types = {
    "/": "text/html; charset=utf-8",
    "/index.html?x=1": "text/html; charset=utf-8",
    "/sw.js": "text/javascript; charset=utf-8",
    "/app.webmanifest": "application/manifest+json",
    "/assets/core-1a2b.wasm": "application/wasm",
    "/assets/style-1a2b.css": "text/css; charset=utf-8",
    [encodeURI("/examples/größe 1.trace")]: "application/octet-stream",
  };
  for (const [path, type] of Object.entries(types)) {
    const { status, headers } = await ask(path);
    assert.deepEqual([status, headers["content-type"]], [200, type], path);
    assert.equal(headers["x-content-type-options"], "nosniff");
    // It would break the hand-off to other viewers.
    assert.equal(headers["cross-origin-opener-policy"], undefined);
  }
  const head = await ask("/", { method: "HEAD" });
  assert.deepEqual([head.headers["content-length"], head.body.length], ["19", 0]);
  assert.equal((await ask("/", { method: "POST" })).status, 405);
});

test("files are compressed for those who accept it", async (t) => {
  const ask = await serve(t);
  const accepting = (value) =>
    ask("/assets/core-1a2b.wasm", { headers: { "Accept-Encoding": value } });
  const packed = await accepting("br, gzip");
  assert.deepEqual(
    [packed.headers["content-encoding"], packed.headers.vary],
    ["gzip", "Accept-Encoding"],
  );
  for (const refusal of ["identity", "gzip;q=0"]) {
    assert.deepEqual((await accepting(refusal)).body, gunzipSync(packed.body));
  }
});

test("hashed files are cached for good, and others until they change", async (t) => {
  const ask = await serve(t);
  assert.match((await ask("/assets/core-1a2b.wasm")).headers["cache-control"], /immutable/);
  const { headers } = await ask("/sw.js");
  assert.equal(headers["cache-control"], "no-cache");
  const again = () => ask("/sw.js", { headers: { "If-None-Match": headers.etag } });
  assert.equal((await again()).status, 304);
  writeFileSync(join(folder, "web/sw.js"), "// a newer worker");
  assert.equal(String((await again()).body), "// a newer worker");
});

test("nothing outside the site is served, and no request ends the server", async (t) => {
  const ask = await serve(t);
  const paths = `/../secret /%2e%2e/secret /assets/..%2f..%2fsecret /..\\secret /link /.hidden
    /../web-private/file /${folder}/secret /%00 /%zz /assets /assets/ /${"a".repeat(5000)}`;
  for (const path of paths.split(/\s+/)) assert.equal((await ask(path)).status, 404, path);
  assert.equal((await ask("/")).status, 200);
});

test("--beside adds files, which only the server's own name can ask for", async (t) => {
  const ask = await serve(t, "--beside", join(folder, "team"));
  assert.equal(String((await ask("/config.json")).body), "{}");
  assert.equal(String((await ask("/")).body), "<title>page</title>");
  assert.equal((await ask("/config.json", { headers: { Host: "other.test" } })).status, 403);
});

test("a port that is taken is an error with a remedy", async (t) => {
  const { port } = await serve(t);
  const { status, stderr } = spawnSync(process.execPath, serveArgs("--port", port));
  assert.match(String(stderr), /EADDRINUSE.*\n {2}Choose another --host or --port/);
  assert.equal(status, 1);
});
