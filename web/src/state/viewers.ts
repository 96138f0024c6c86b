// Hands a file to another viewer's tab, by that viewer's postMessage protocol.
import type { OptionValues } from "../../../worker/browser/protocol.js";
import type { StreamKind } from "../../../worker/types.js";
import { ProblemError } from "../engine/problem.js";
import { config } from "./config.js";

const PING_INTERVAL_MS = 100;
const ANSWER_TIMEOUT_MS = 60_000;
/** The most that a browser puts in one ArrayBuffer. */
export const MAX_HAND_OFF_BYTES = 2e9;

export interface Viewer {
  name: string;
  url(): URL;
  /** The formats that it opens, the best for these streams first. */
  formats(streams: readonly StreamKind[]): { id: string; options?: OptionValues }[];
  /** Beyond this it is likely to run out of memory. */
  comfortableBytes: number;
  ping: unknown;
  isPong(data: unknown): boolean;
  message(buffer: ArrayBuffer, fileName: string): unknown;
}

export const VIEWERS: readonly Viewer[] = [
  {
    name: "Perfetto",
    url: () => config.state.perfetto,
    formats: (streams) => [
      ...(streams.includes("events")
        ? [{ id: "systrace", options: { "wakeup-as-waking": true } }]
        : []),
      { id: "fxt" },
      { id: "pprof" },
    ],
    comfortableBytes: 500e6,
    ping: "PING",
    isPong: (data) => data === "PONG",
    message: (buffer, fileName) => ({ perfetto: { buffer, title: fileName, fileName } }),
  },
  {
    name: "Firefox Profiler",
    url: () => new URL("from-post-message/", config.state.firefoxProfiler),
    formats: () => [{ id: "gecko" }],
    comfortableBytes: 250e6,
    ping: { name: "ready:request" },
    isPong: (data) => Object(data).name === "ready:response",
    message: (profile) => ({ name: "inject-profile", profile }),
  },
];

/** Pings the tab until the viewer in it is listening. */
async function waitUntilReady(viewer: Viewer, tab: Window, signal: AbortSignal): Promise<void> {
  const { origin } = viewer.url();
  const deadline = performance.now() + ANSWER_TIMEOUT_MS;
  let isReady = false;
  const listen = (reply: MessageEvent<unknown>) => {
    isReady ||= reply.source === tab && reply.origin === origin && viewer.isPong(reply.data);
  };
  addEventListener("message", listen);
  while (!isReady && !signal.aborted && !tab.closed && performance.now() < deadline) {
    tab.postMessage(viewer.ping, origin);
    await new Promise((resolve) => setTimeout(resolve, PING_INTERVAL_MS));
  }
  removeEventListener("message", listen);
  signal.throwIfAborted();
  if (isReady) return;
  throw new ProblemError({
    kind: "input",
    message: `${viewer.name} ${tab.closed ? "was closed" : `did not answer at ${origin}`}`,
    remedy: "Download the file, and open it there by hand.",
  });
}

export async function sendTo(
  viewer: Viewer,
  tab: Window,
  file: { blob: Blob; name: string },
  signal: AbortSignal,
): Promise<void> {
  await waitUntilReady(viewer, tab, signal);
  const buffer = await file.blob.arrayBuffer();
  signal.throwIfAborted();
  tab.postMessage(viewer.message(buffer, file.name), viewer.url().origin, [buffer]);
}
