// The service worker's end of a pipe: see pipe_protocol.ts. Nothing that passes here is kept.
import {
  DOWNLOAD_PATH,
  type PipeAnswer,
  type PipeInput,
  type PipeNotice,
  type PipeState,
} from "../../worker/browser/pipe_protocol.js";

/** Longer than a hidden tab's timers take, and shorter than the browser lets an event last. */
const STAY_MS = 120_000;

interface Pipe {
  /** Until the browser has asked for the download. */
  opening: PipeNotice["opening"];
  /** Resolves when the export is over, however it ended. */
  released: Promise<unknown>;
}

const pipes = new Map<string, Pipe>();

/** The browser keeps the service worker running until this resolves. */
export async function hearOfPipe(
  { id, opening }: PipeNotice,
  page: ExtendableMessageEvent["source"],
): Promise<void> {
  if (opening) {
    pipes.set(id, { opening, released: navigator.locks.request(id, () => pipes.delete(id)) });
  }
  const pipe = pipes.get(id);
  page?.postMessage({ id, isKnown: pipe !== undefined } satisfies PipeState);
  await Promise.race([pipe?.released, new Promise((resolve) => setTimeout(resolve, STAY_MS))]);
}

export function respondWithPipe(path: string): Response {
  const pipe = pipes.get(path.slice(DOWNLOAD_PATH.length));
  if (!pipe?.opening) return new Response(null, { status: 204 });
  const { port, fileName } = pipe.opening;
  pipe.opening = undefined;
  const name = encodeURIComponent(fileName).replace(/['()*]/g, percentEncoded);
  const headers = {
    "Content-Type": "application/octet-stream",
    "Content-Disposition": `attachment; filename*=UTF-8''${name}`,
    "X-Content-Type-Options": "nosniff",
  };
  return new Response(streamFrom(port, pipe.released), { headers });
}

function percentEncoded(letter: string): string {
  return `%${letter.charCodeAt(0).toString(16)}`;
}

function streamFrom(port: MessagePort, released: Promise<unknown>): ReadableStream<Uint8Array> {
  const answer = (message: PipeAnswer) => port.postMessage(message);
  const inputs: PipeInput[] = [];
  let onInput = () => {};
  return new ReadableStream({
    start(controller) {
      port.onmessage = ({ data }: MessageEvent<PipeInput>) => {
        inputs.push(data);
        onInput();
      };
      // This does nothing to a stream that has ended.
      void released.then(() => controller.error(new Error("the export did not end")));
      answer("opened");
    },
    async pull(controller) {
      if (inputs.length === 0) await new Promise<void>((resolve) => (onInput = resolve));
      const input = inputs.shift();
      if (input instanceof Uint8Array) {
        answer(input.length);
        controller.enqueue(input);
      } else {
        controller.close();
        answer("ended");
      }
    },
    cancel: () => answer("broken"),
  });
}
