import type { TaskProgress } from "../../../worker/browser/protocol.js";
import { Store } from "../lib/store.js";

/** Before this, the rate says little. */
const ESTIMATE_AFTER_MS = 700;
/** Drawing takes processor time from the work, and figures that change faster cannot be read. */
const REDRAW_MS = 200;

interface Stage {
  title: string;
  counts: "bytes" | "files";
  done: number;
  total: number;
  bytesWritten: number;
  secondsLeft: number | undefined;
  /** When it began to wait for an export. */
  heldSince: number | undefined;
}

const UNSTARTED = { done: 0, total: 0, bytesWritten: 0, secondsLeft: undefined };

/** Something slow, which the user can watch and cancel. */
export class Activity extends Store<Stage> {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #stageStart = performance.now();
  #nextRedraw = performance.now() + REDRAW_MS;

  constructor(title: string) {
    super({ title, counts: "bytes", heldSince: undefined, ...UNSTARTED });
  }

  begin(title: string, counts: Stage["counts"] = "bytes"): void {
    this.#stageStart = performance.now();
    this.set({ title, counts, ...UNSTARTED });
  }

  setHeld(isHeld: boolean): void {
    const now = performance.now();
    this.#stageStart += now - (this.state.heldSince ?? now);
    this.set({ heldSince: isHeld ? now : undefined });
  }

  readonly onProgress = ({ bytesRead, bytesTotal, bytesWritten = 0 }: TaskProgress): void => {
    const now = performance.now();
    if (now < this.#nextRedraw) return;
    this.#nextRedraw = now + REDRAW_MS;
    const elapsed = now - this.#stageStart;
    const canTell = elapsed > ESTIMATE_AFTER_MS && bytesRead > 0 && bytesRead < bytesTotal;
    const secondsLeft = canTell ? (elapsed / 1000) * (bytesTotal / bytesRead - 1) : undefined;
    this.set({ done: bytesRead, total: bytesTotal, bytesWritten, secondsLeft });
  };

  /** For a worker's call. */
  get control() {
    return { signal: this.signal, onProgress: this.onProgress };
  }

  cancel(): void {
    this.#controller.abort();
  }
}
