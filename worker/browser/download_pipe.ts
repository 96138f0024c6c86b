import type { Destination } from "./outputs.js";
import type { PipeAnswer, PipeInput } from "./pipe_protocol.js";
import { downloadStopped } from "./problems.js";

/** A host's policy can forbid the frame, and then nothing answers. */
const OPEN_TIMEOUT_MS = 3000;
const MAX_BYTES_UNDER_WAY = 16 << 20;

/** The worker's end of a pipe: see pipe_protocol.ts. */
export class PipedDownload implements Destination {
  readonly #port: MessagePort;
  #state: Exclude<PipeAnswer, number> | undefined;
  #bytesUnderWay = 0;
  #onAnswer = () => {};

  private constructor(port: MessagePort) {
    this.#port = port;
    port.onmessage = ({ data }: MessageEvent<PipeAnswer>) => {
      if (typeof data === "number") this.#bytesUnderWay -= data;
      else this.#state = data;
      this.#onAnswer();
    };
  }

  /** Undefined if the browser does not start the download. */
  static async open(port: MessagePort): Promise<PipedDownload | undefined> {
    const download = new PipedDownload(port);
    download.#send("open");
    await Promise.race([
      download.#nextAnswer(),
      new Promise((resolve) => setTimeout(resolve, OPEN_TIMEOUT_MS)),
    ]);
    return download.#state === "opened" ? download : undefined;
  }

  write(chunk: Uint8Array): void {
    this.#bytesUnderWay += chunk.length;
    this.#send(chunk.slice());
  }

  drain(): Promise<void> {
    return this.#until(() => this.#bytesUnderWay <= MAX_BYTES_UNDER_WAY);
  }

  async finish(): Promise<undefined> {
    this.#send("end");
    await this.#until(() => this.#state === "ended");
  }

  #send(input: PipeInput): void {
    this.#port.postMessage(input, typeof input === "string" ? [] : [input.buffer]);
  }

  #nextAnswer(): Promise<void> {
    return new Promise((resolve) => {
      this.#onAnswer = resolve;
    });
  }

  async #until(isReached: () => boolean): Promise<void> {
    while (this.#state !== "broken" && !isReached()) await this.#nextAnswer();
    if (this.#state === "broken") throw downloadStopped();
  }
}
