// The typed API of the core, the same in Node and in a Web Worker.
import { type Answer, Core, type CoreJob, type CoreSession } from "./core.js";
import { TracemillError } from "./error.js";
import type { Host, HostFile, HostOutput } from "./host.js";
import { HostGuard } from "./host_guard.js";
import type { Catalog, FileContents, FileRole, Progress, Report } from "./types.js";

/** How long the core runs before the host gets a turn. */
const TURN_MS = 30;

export type OptionValue =
  boolean | string | number | bigint | readonly (string | number)[] | HostFile | undefined;

export interface JobRequest {
  /** Ids from `addFile`. Several merge. */
  recordings: readonly number[];
  format: string;
  /** By their names in the catalog. `false`, `undefined` and `[]` leave the default. */
  options?: Readonly<Record<string, OptionValue>> | undefined;
  output?: HostOutput | undefined;
  /** Called before the first step. */
  onStart?: ((job: CoreJob) => void) | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  signal?: AbortSignal | undefined;
}

/** A finished job. It holds its model in the module's memory until it is closed. */
export interface Job {
  readonly report: Report;
  readonly handle: CoreJob;
  close(): void;
}

export class Engine {
  readonly core: Core;
  #catalog: Catalog | undefined;

  private constructor(core: Core) {
    this.core = core;
  }

  static async create(compiled: WebAssembly.Module): Promise<Engine> {
    return new Engine(await Core.instantiate(compiled));
  }

  get catalog(): Catalog {
    this.#catalog ??= this.core.call<Catalog>((module) => module.catalog());
    return this.#catalog;
  }

  openSession(host: Host): Session {
    return new Session(this.core, host);
  }
}

/** A set of files, on which any number of jobs can run. Parsed symbols last from job to job. */
export class Session {
  readonly #core: Core;
  readonly #host: Host;
  readonly #guard = new HostGuard();
  readonly #handle: CoreSession;
  readonly #openJobs = new Set<CoreJob>();

  constructor(core: Core, host: Host) {
    this.#core = core;
    this.#host = host;
    this.#handle = core.call<CoreSession>(
      (module) => new module.Session(this.#guard.storage(host.storage)),
    );
  }

  /** Tells by content what a file is, reading little of it. Throws if it has nothing for the role. */
  addFile(file: HostFile, role: FileRole): FileContents {
    let isVital = true;
    const guarded = this.#guard.file(file, () => isVital);
    const contents = this.#call<FileContents>(() => this.#handle.addFile(guarded, role));
    isVital = contents.recordings.length > 0;
    return contents;
  }

  /** Runs a job to its end and frees it. */
  async convert(request: JobRequest): Promise<Report> {
    const job = await this.run(request);
    job.close();
    return job.report;
  }

  /** Runs a job to its end, and keeps it for queries. */
  async run(request: JobRequest): Promise<Job> {
    request.signal?.throwIfAborted();
    const output = this.#guard.output(request.output);
    const handle = this.#core.call<CoreJob>((module) => new module.Job(output));
    this.#openJobs.add(handle);
    try {
      for (const [name, value] of Object.entries(request.options ?? {})) {
        this.#setOption(handle, name, value);
      }
      this.#call(() => handle.start(this.#handle, request.recordings, `${request.format}`));
      request.onStart?.(handle);
      await this.#stepToEnd(handle, request);
      return { report: this.#report(handle), handle, close: () => this.#closeJob(handle) };
    } catch (error) {
      this.#closeJob(handle);
      throw error;
    }
  }

  /** Frees the session and its jobs. None may be running. */
  close(): void {
    for (const handle of this.#openJobs) this.#closeJob(handle);
    this.#core.release(this.#handle);
  }

  #setOption(job: CoreJob, name: string, value: OptionValue): void {
    if (value === undefined || value === false) return;
    if (typeof value === "object" && "read" in value) {
      const file = this.#guard.file(value, () => true);
      this.#call(() => job.setFile(this.#handle, name, file));
      return;
    }
    const words = value === true ? [] : [value].flat().map(String);
    if (value === true || words.length > 0) this.#call(() => job.setWords(name, words));
  }

  async #stepToEnd(job: CoreJob, { output, onProgress, signal }: JobRequest): Promise<void> {
    let turnEnd = performance.now() + TURN_MS;
    for (;;) {
      const { done, ...progress } = this.#step(job);
      await output?.drain?.();
      if (done) return onProgress?.(progress);
      // What a recording holds is known before any of it is read, and the page wants that at once.
      if (progress.bytesRead === 0) onProgress?.(progress);
      await this.#guard.readAhead();
      if (performance.now() >= turnEnd) {
        onProgress?.(progress);
        await this.#host.pause();
        turnEnd = performance.now() + TURN_MS;
      }
      signal?.throwIfAborted();
    }
  }

  #step(job: CoreJob): Progress & { done: boolean } {
    try {
      return this.#call<Progress & { done: boolean }>(() => job.step());
    } catch (error) {
      if (error instanceof TracemillError && !this.#core.isBroken) {
        error.report = this.#report(job);
        error.diagnostics = error.report.diagnostics;
      }
      throw error;
    }
  }

  #report(job: CoreJob): Report {
    return this.#call<Report>(() => job.report());
  }

  #closeJob(job: CoreJob): void {
    if (this.#openJobs.delete(job)) this.#core.release(job);
  }

  /** A failure of the host is the cause of whatever the core made of it, so it wins. */
  #call<T extends object>(action: () => Answer<T>): T {
    try {
      return this.#core.call<T>(action);
    } finally {
      this.#guard.throwIfFailed();
    }
  }
}
