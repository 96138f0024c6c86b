// The page's part in a pipe: see pipe_protocol.ts.
import {
  DOWNLOAD_PATH,
  type PipeNotice,
  type PipeState,
} from "../../../worker/browser/pipe_protocol.js";
import { downloadStopped } from "../../../worker/browser/problems.js";

/** The browser ends a service worker that hears nothing for a while. */
const NOTICE_INTERVAL_MS = 5000;
/** The frame must outlast the start of its download. */
const FRAME_LIFE_MS = 60_000;

/**
 * Runs an export, with a pipe for its worker where the browser can be trusted with one. Only
 * Chromium is known to discard a download whose stream has failed.
 */
export function withPipe<T>(fileName: string, run: (pipe?: MessagePort) => Promise<T>): Promise<T> {
  const relay = "userAgentData" in navigator && navigator.serviceWorker?.controller;
  if (!relay) return run();
  const id = crypto.randomUUID();
  return navigator.locks.request(id, async () => {
    const { port1, port2 } = new MessageChannel();
    const over = new AbortController();
    const lost = new Promise<never>((_, reject) => {
      port2.onmessage = () => {
        const opening = { port: port2, fileName };
        startDownload(relay, { id, opening }, over.signal, () => reject(downloadStopped()));
      };
    });
    return Promise.race([run(port1), lost]).finally(() => over.abort());
  });
}

function startDownload(
  relay: ServiceWorker,
  notice: Required<PipeNotice>,
  signal: AbortSignal,
  onLost: () => void,
): void {
  const { id, opening } = notice;
  const frame = Object.assign(document.createElement("iframe"), { hidden: true });
  const onState = ({ data }: MessageEvent<PipeState>) => {
    if (data.id !== id) return;
    if (!data.isKnown) return onLost();
    if (frame.isConnected) return;
    frame.src = DOWNLOAD_PATH + id;
    document.body.append(frame);
  };
  navigator.serviceWorker.addEventListener("message", onState, { signal });
  relay.postMessage(notice, [opening.port]);
  const timer = setInterval(() => {
    if (relay.state === "redundant") onLost();
    else relay.postMessage({ id } satisfies PipeNotice);
  }, NOTICE_INTERVAL_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    setTimeout(() => frame.remove(), FRAME_LIFE_MS);
  });
}
