// The barest static host, on loopback: no policy, no caching and no type for the module.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { ROOT } from "../../node/support/command.mjs";

export const SITE = join(ROOT, "dist", "web");

/** Those without which a browser refuses a file. */
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/**
 * Serves `folder` under the path `base`. `files`, by relative path, take the place of the folder's,
 * and can be changed while it runs; a number is a status. `requests` records all that it is asked.
 */
export async function serve({ folder = SITE, base = "/", files = {} } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    requests.push({ method: request.method, url: request.url, headers: request.headers, body });
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    const name = path.startsWith(base) && path.slice(base.length);
    const content = name && (files[name] ?? (await readFile(join(folder, name)).catch(() => {})));
    if (!content) return response.writeHead(404).end();
    if (typeof content === "number") return response.writeHead(content).end();
    const type = TYPES[extname(name)];
    if (type) response.setHeader("Content-Type", type);
    response.end(content);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}${base}`, files, requests, close };
}
