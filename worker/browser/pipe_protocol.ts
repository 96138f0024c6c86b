// A pipe takes an output that is too large to store to the downloads, while it is written:
//
//   worker ── chunks ──▶ service worker ── the response to a hidden frame ──▶ downloads
//
// The page holds a lock, named by the pipe's id, for as long as the export runs. If that lock comes
// free before the last chunk, by a cancel, a failure or a closed tab, the download fails.

/** Under the page's address, and followed by the pipe's id. No server is ever asked for it. */
export const DOWNLOAD_PATH = "download/";

/** From the worker. The page takes "open", and then hands its end to the service worker. */
export type PipeInput = "open" | Uint8Array<ArrayBuffer> | "end";

/** To the worker: the browser has asked for the file; has taken so many more bytes; has it all. */
export type PipeAnswer = "opened" | number | "ended" | "broken";

/** From the page to the service worker: a new pipe, or a question whether it still has one. */
export interface PipeNotice {
  id: string;
  opening?: { port: MessagePort; fileName: string };
}

/** The answer to each notice. */
export interface PipeState {
  id: string;
  isKnown: boolean;
}
