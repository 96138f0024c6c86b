import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { TracemillError } from "../../worker/error.js";
import { isFolder } from "../../worker/node/symbol_folder.js";
import { codeOf } from "../../worker/node/system_error.js";
import { usageError } from "../arguments.js";
import type { Command } from "../command.js";
import { createStaticServer } from "../static_server.js";
import { print } from "../terminal.js";

const DEFAULT_HOST = "127.0.0.1";
const DEFAULT_PORT = 8080;
const ANY_FREE_PORT = 0;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/i;

export const serve: Command = {
  name: "serve",
  usage: "[--host HOST] [--port N] [--beside FOLDER]",
  summary: "Serves the page, and prints its address.",

  flags: () => [
    {
      name: "host",
      takes: "one",
      placeholder: "HOST",
      group: "Options",
      help: `The address to listen on. The default, ${DEFAULT_HOST}, admits only this computer.`,
    },
    {
      name: "port",
      takes: "one",
      placeholder: "N",
      group: "Options",
      help: `The port; 0 for any free one. The default is ${DEFAULT_PORT}, or any if that is taken.`,
    },
    {
      name: "beside",
      takes: "one",
      placeholder: "FOLDER",
      group: "Options",
      help: "Files to serve beside the page's own: config.json and a symbol store.",
    },
  ],

  async run({ positionals, values }) {
    if (positionals.length > 0) {
      throw usageError("serve takes no input", "Run it alone, and drop the files on the page.");
    }
    const [host = DEFAULT_HOST] = values.get("host") ?? [];
    const [port] = (values.get("port") ?? []).map(portOf);
    const beside = values.get("beside") ?? [];
    if (!beside.every(isFolder)) throw usageError(`${beside} is not a folder`, "Name a folder.");

    // A site elsewhere can point its own name at loopback. It must not read the user's files so.
    const isPrivate = beside.length > 0 && LOOPBACK.test(host);
    const server = await createStaticServer({
      folders: [pageFolder(), ...beside],
      answersTo: (name) => !isPrivate || LOOPBACK.test(name),
    });
    await listen(server, host, port);
    const address = `${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
    print([`Tracemill is at http://${address}/`]);
    await once(server, "close");
  },
};

function portOf(word: string): number {
  if (/^\d+$/.test(word) && Number(word) <= 0xffff) return Number(word);
  throw usageError(`--port cannot be "${word}"`, "Give a number from 0 to 65535.");
}

function pageFolder(): string {
  const folder = fileURLToPath(new URL("web", import.meta.url));
  if (existsSync(join(folder, "index.html"))) return folder;
  throw new TracemillError("input", "the page has not been built", "Run `npm run build`.");
}

async function listen(server: Server, host: string, port: number | undefined): Promise<void> {
  try {
    await once(server.listen(port ?? DEFAULT_PORT, host), "listening");
  } catch (cause) {
    if (port === undefined && codeOf(cause) === "EADDRINUSE") {
      return listen(server, host, ANY_FREE_PORT);
    }
    const message = `cannot serve (${cause instanceof Error ? cause.message : cause})`;
    throw new TracemillError("input", message, "Choose another --host or --port.", { cause });
  }
}
