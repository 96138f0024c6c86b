// Keeps one whole version of the page for use with no network, and relays large downloads.
import { DOWNLOAD_PATH, type PipeNotice } from "../../worker/browser/pipe_protocol.js";
import { hearOfPipe, respondWithPipe } from "./downloads.js";

declare const self: ServiceWorkerGlobalScope;

/** Filled in by the build. Paths are relative to the page. */
declare const RELEASE: {
  version: string;
  /** The page's script, whose name has a hash of all that it loads. */
  script: string;
  files: string[];
};

const CONFIG_TIMEOUT_MS = 3000;

const { scope } = self.registration;
// Several copies of the page can share an origin.
const CACHE_PREFIX = `tracemill ${scope} `;
const CACHE = CACHE_PREFIX + RELEASE.version;
const CONFIG = `${scope}config.json`;

async function install(): Promise<void> {
  const page = await fetch(scope, { cache: "no-cache" });
  // Halfway through a deployment, or behind a stale proxy, the page can be of another version.
  if (!(await page.clone().text()).includes(RELEASE.script)) throw new Error("mixed versions");
  const cache = await caches.open(CACHE);
  // An asset's name has a hash of its content, so the copy that the page has just fetched will do.
  const request = (file: string) =>
    new Request(scope + file, { cache: file.startsWith("assets/") ? "default" : "no-cache" });
  await cache.addAll(RELEASE.files.map(request));
  await cache.put(scope, page);
  await freshOrKept(CONFIG);
}

async function activate(): Promise<void> {
  const others = (await caches.keys()).filter(
    (key) => key.startsWith(CACHE_PREFIX) && key !== CACHE,
  );
  await Promise.all(others.map((key) => caches.delete(key)));
  await self.clients.claim();
}

async function kept(url: string): Promise<Response | undefined> {
  return (await caches.open(CACHE)).match(url, { ignoreVary: true });
}

async function keep(url: string, response: Response): Promise<void> {
  const copy = response.clone();
  // A full disk must not fail the request.
  await (await caches.open(CACHE)).put(url, copy).catch(() => {});
}

/** The team's settings change between versions. */
async function freshOrKept(url: string): Promise<Response> {
  try {
    const signal = AbortSignal.timeout(CONFIG_TIMEOUT_MS);
    const response = await fetch(url, { cache: "no-cache", signal });
    if (response.status >= 500) return (await kept(url)) ?? response;
    await keep(url, response);
    return response;
  } catch {
    return (await kept(url)) ?? Response.error();
  }
}

/** The examples are kept from their first use on. */
async function keptOrFresh(url: string): Promise<Response> {
  const known = await kept(url);
  if (known) return known;
  const response = await fetch(url);
  if (response.ok && url !== scope) await keep(url, response);
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => {
  const message: "activate" | PipeNotice = event.data;
  event.waitUntil(message === "activate" ? self.skipWaiting() : hearOfPipe(message, event.source));
});

self.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/[?#].*/, "").replace(/\/index\.html$/, "/");
  if (event.request.method !== "GET" || !url.startsWith(scope)) return;
  const path = url.slice(scope.length);
  if (url === CONFIG) event.respondWith(freshOrKept(url));
  else if (path.startsWith(DOWNLOAD_PATH)) event.respondWith(respondWithPipe(path));
  else if (path === "" || path.startsWith("assets/") || RELEASE.files.includes(path)) {
    event.respondWith(keptOrFresh(url));
  }
});
