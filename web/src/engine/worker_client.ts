import CoreWorker from "../../../worker/browser/main.ts?worker&inline";
import type {
  Calls,
  Problem,
  Reply,
  Request,
  TaskProgress,
} from "../../../worker/browser/protocol.js";
import type { FunctionInfo } from "../../../worker/browser/view_types.js";
import { ProblemError, problemOf } from "./problem.js";
import { newPrefix, removeTemporaryFiles } from "./temporary_files.js";

export interface Control {
  signal?: AbortSignal;
  /** What the arguments hold that is moved, not copied. */
  transfer?: Transferable | undefined;
  onProgress?(progress: TaskProgress): void;
}

interface Pending extends Control {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The page's end of one worker. */
export class WorkerClient {
  readonly prefix = newPrefix();
  /** By the ids in the worker's answers. */
  readonly functions: FunctionInfo[] = [];
  /** Called when a trap or a lack of memory has ended the worker. */
  onBreak: ((problem: Problem) => void) | undefined;

  readonly #worker = new CoreWorker();
  readonly #pending = new Map<number, Pending>();
  #callCount = 0;
  #endedBy: Error | undefined;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#receive(data);
    this.#worker.onerror = (event) => this.#break(problemOf(event.message ?? "no worker started"));
  }

  call<Method extends keyof Calls>(
    method: Method,
    args: Parameters<Calls[Method]>,
    control: Control = {},
  ): Promise<ReturnType<Calls[Method]>> {
    const { signal } = control;
    const id = this.#callCount++;
    const cancel = () => {
      this.#pending.get(id)?.reject(signal?.reason);
      if (this.#pending.delete(id)) this.#post({ kind: "cancel", id });
    };
    signal?.addEventListener("abort", cancel);
    return new Promise<ReturnType<Calls[Method]>>((resolve, reject) => {
      if (this.#endedBy) throw this.#endedBy;
      signal?.throwIfAborted();
      this.#pending.set(id, { ...control, resolve: resolve as Pending["resolve"], reject });
      this.#post({ kind: "call", id, method, args }, control.transfer);
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  setHeld(isHeld: boolean): void {
    this.#post({ kind: "hold", isHeld });
  }

  /** Stops it at once, whatever it is doing. An output that is kept is the caller's to remove. */
  end({ keepsOutput = false } = {}): void {
    this.#stop(new DOMException("the worker was ended", "AbortError"), keepsOutput);
  }

  #post(request: Request, transfer?: Transferable): void {
    this.#worker.postMessage(request, transfer ? [transfer] : []);
  }

  #receive(reply: Reply): void {
    const pending = this.#pending.get(reply.id);
    if (reply.kind === "progress") {
      pending?.onProgress?.(reply.progress);
      return;
    }
    if (reply.kind === "done") {
      for (const info of reply.functions) this.functions.push(info);
      pending?.resolve(reply.result);
    } else if (reply.problem.kind === "memory" || reply.problem.kind === "fault") {
      this.#break(reply.problem);
    } else {
      pending?.reject(new ProblemError(reply.problem));
    }
    this.#pending.delete(reply.id);
  }

  #break(problem: Problem): void {
    if (this.#endedBy) return;
    this.#stop(new ProblemError(problem));
    this.onBreak?.(problem);
  }

  #stop(reason: Error, keepsOutput = false): void {
    if (this.#endedBy) return;
    this.#endedBy = reason;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
    void removeTemporaryFiles(keepsOutput ? `${this.prefix}scratch` : this.prefix);
  }
}
