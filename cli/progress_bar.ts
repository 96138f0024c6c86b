import type { Progress } from "../worker/types.js";
import { byteSize } from "./layout.js";
import { isTerminal, writeToStandardError } from "./terminal.js";

/** A job that ends sooner shows no bar. */
const FIRST_DRAW_MS = 250;
const REDRAW_MS = 100;
const BAR_CELLS = 24;
const ERASE_LINE = "\r\x1b[K";

/** One line on standard error, if that is a terminal. */
export class ProgressBar {
  readonly #start = performance.now();
  #nextDraw = this.#start + FIRST_DRAW_MS;
  #isShown = false;

  draw({ bytesRead, bytesTotal }: Progress): void {
    const now = performance.now();
    if (now < this.#nextDraw) return;
    if (!isTerminal("stderr") || process.env.TERM === "dumb") {
      this.#nextDraw = Number.POSITIVE_INFINITY;
      return;
    }
    this.#nextDraw = now + REDRAW_MS;
    const share = bytesTotal > 0 ? bytesRead / bytesTotal : 0;
    const bar = "#".repeat(share * BAR_CELLS).padEnd(BAR_CELLS, ".");
    const secondsLeft = Math.ceil(((now - this.#start) * (1 - share)) / share / 1000);
    const left = share >= 1 ? ", writing" : share > 0.01 ? `, ${secondsLeft} s left` : "";
    const amount = `${byteSize(bytesRead)} of ${byteSize(bytesTotal)}`;
    const line = `[${bar}] ${Math.floor(share * 100)}%  ${amount}${left}`;
    // A line that wraps could not be erased.
    writeToStandardError(ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
    this.#isShown = true;
  }

  erase(): void {
    if (this.#isShown) writeToStandardError(ERASE_LINE);
    this.#isShown = false;
  }
}
