// The module's surface, as wasm/session_bindings.cc declares it.
import createModule from "#wasm";
import { type ErrorKind, TracemillError } from "./error.js";
import type { HostFile, HostOutput, HostStorage } from "./host.js";
import type { Catalog, FileContents, FileRole, Progress, Report } from "./types.js";

export type Answer<T> =
  T | { error: { kind: ErrorKind; message: string; remedy: string } } | { outOfMemory: true };

export interface CoreSession {
  addFile(file: HostFile, role: FileRole): Answer<FileContents>;
  delete(): void;
}

export interface CoreJob {
  setWords(name: string, values: readonly string[]): Answer<object>;
  setFile(session: CoreSession, name: string, file: HostFile): Answer<object>;
  start(session: CoreSession, recordings: readonly number[], format: string): Answer<object>;
  step(): Answer<Progress & { done: boolean }>;
  report(): Answer<Report>;
  delete(): void;
}

export interface CoreModule {
  catalog(): Catalog;
  Session: new (storage: HostStorage) => CoreSession;
  Job: new (output: HostOutput) => CoreJob;
}

/** One instance of the module. After a trap or running out of memory, it takes no more calls. */
export class Core {
  readonly #module: CoreModule;
  #fatal: TracemillError | undefined;
  readonly #printed: string[];

  private constructor(module: CoreModule, printed: string[]) {
    this.#module = module;
    this.#printed = printed;
  }

  static async instantiate(compiled: WebAssembly.Module): Promise<Core> {
    const printed: string[] = [];
    // Only a failed check says anything of use; libraries' chatter must not pile up.
    const print = (line: string) => printed.unshift(line) > 2 && printed.pop();
    const module = await new Promise<unknown>((resolve, reject) => {
      createModule({
        print,
        printErr: print,
        instantiateWasm: (
          imports: WebAssembly.Imports,
          ready: (instance: WebAssembly.Instance, module: WebAssembly.Module) => void,
        ) => {
          WebAssembly.instantiate(compiled, imports)
            .then((instance) => ready(instance, compiled))
            .catch(reject);
          return {};
        },
      }).then(resolve, reject);
    });
    return new Core(module as CoreModule, printed);
  }

  get isBroken(): boolean {
    return this.#fatal !== undefined;
  }

  /** Every call into the module goes through here, so that all failures are TracemillErrors. */
  call<T extends object>(action: (module: CoreModule) => Answer<T>): T {
    if (this.#fatal) throw this.#fatal;
    let answer: Answer<T>;
    try {
      answer = action(this.#module);
    } catch (cause) {
      throw this.#break(this.#describeTrap(cause));
    }
    if ("outOfMemory" in answer) throw this.#break(outOfMemory());
    if ("error" in answer) {
      throw new TracemillError(answer.error.kind, answer.error.message, answer.error.remedy);
    }
    return answer;
  }

  /** Frees an object of the module, unless the whole instance is lost. */
  release(object: { delete(): void }): void {
    if (this.isBroken) return;
    this.call(() => {
      object.delete();
      return {};
    });
  }

  #break(error: TracemillError): TracemillError {
    this.#fatal = error;
    return error;
  }

  #describeTrap(cause: unknown): TracemillError {
    const check = this.#printed.find((line) => line.includes("check failed"));
    return new TracemillError(
      "fault",
      `Tracemill met a fault of its own (${check ?? String(cause)})`,
      "Your files are unchanged. Please report this, with the recording if you can share it.",
      { cause },
    );
  }
}

function outOfMemory(): TracemillError {
  return new TracemillError(
    "memory",
    "this needs more memory than WebAssembly can have here",
    "Convert fewer threads or a shorter time, give fewer files at once, or choose FXT or systrace, " +
      "which are written as they are read.",
  );
}
