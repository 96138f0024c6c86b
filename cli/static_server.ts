import { createReadStream, type Stats } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { extname, join, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

const COMPRESSIBLE_TYPES: Readonly<Record<string, string>> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
  ".webmanifest": "application/manifest+json",
};
const TYPES: Readonly<Record<string, string>> = {
  ...COMPRESSIBLE_TYPES,
  ".ico": "image/x-icon",
  ".png": "image/png",
};

/** The bundler puts a hash of the content in the names of these. */
const IMMUTABLE = /^\/assets\//;

export interface Site {
  /** Searched in turn. */
  folders: readonly string[];
  /** Whether to answer a request that was made to this host name. */
  answersTo(hostName: string): boolean;
}

export async function createStaticServer(site: Site): Promise<Server> {
  // Loaded here, so that the other commands do not pay for it.
  const { createServer } = await import("node:http");
  return createServer((request, response) => {
    // What fails this late is a visitor who has left, or a file that was just replaced.
    answer(site, request, response).catch(() => response.destroy());
  });
}

async function answer(site: Site, request: IncomingMessage, response: ServerResponse) {
  response.setHeader("X-Content-Type-Options", "nosniff");
  if (request.method !== "GET" && request.method !== "HEAD") {
    return refuse(response.setHeader("Allow", "GET, HEAD"), 405, "Only GET and HEAD are allowed.");
  }
  if (!site.answersTo((request.headers.host ?? "").replace(/:\d+$/, ""))) {
    return refuse(response, 403, "This server answers only at the address that it printed.");
  }
  const path = pathOf(request.url ?? "");
  const file = path && (await find(site.folders, path));
  if (!file) return refuse(response, 404, "There is no such file.");

  const extension = extname(path);
  const tag = `W/"${file.stats.size}-${file.stats.mtimeMs}"`;
  response.setHeader("ETag", tag);
  response.setHeader("Vary", "Accept-Encoding");
  response.setHeader(
    "Cache-Control",
    IMMUTABLE.test(path) ? "max-age=31536000, immutable" : "no-cache",
  );
  if (request.headers["if-none-match"] === tag) return response.writeHead(304).end();

  const acceptsGzip = /\bgzip\b(?!;\s*q=0(\.0*)?\s*(,|$))/.test(
    `${request.headers["accept-encoding"]}`,
  );
  const compresses = acceptsGzip && extension in COMPRESSIBLE_TYPES;
  response.setHeader("Content-Type", TYPES[extension] ?? "application/octet-stream");
  if (compresses) response.setHeader("Content-Encoding", "gzip");
  else response.setHeader("Content-Length", file.stats.size);
  if (request.method === "HEAD") return response.end();
  const content = createReadStream(file.path);
  return compresses ? pipeline(content, createGzip(), response) : pipeline(content, response);
}

function refuse(response: ServerResponse, status: number, why: string) {
  return response.writeHead(status, { "Content-Type": TYPES[".txt"] }).end(`${why}\n`);
}

/** Nothing for a path that is malformed, or has a part that starts with a dot. */
function pathOf(url: string): string | undefined {
  try {
    const path = decodeURIComponent(url.replace(/\?.*/s, "")).replace(/\/$/, "/index.html");
    return /(^|[/\\])\./.test(path) ? undefined : path;
  } catch {
    return undefined;
  }
}

/** The first regular file of this path that, with links resolved, lies within its folder. */
async function find(
  folders: readonly string[],
  path: string,
): Promise<{ path: string; stats: Stats } | undefined> {
  for (const folder of folders) {
    const real = await realpath(join(folder, path)).catch(() => undefined);
    if (!real?.startsWith(join(await realpath(folder), sep))) continue;
    const stats = await stat(real);
    if (stats.isFile()) return { path: real, stats };
  }
  return undefined;
}
