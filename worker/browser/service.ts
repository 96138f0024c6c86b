import type { CoreJob } from "../core.js";
import { Engine, type JobRequest, type OptionValue, type Session } from "../engine.js";
import { TracemillError } from "../error.js";
import type { Catalog, Report } from "../types.js";
import { Analysis } from "./analysis.js";
import { BlobFile } from "./blob_file.js";
import { PipedDownload } from "./download_pipe.js";
import { BrowserOutput, blobParts, type Destination, pickedFile } from "./outputs.js";
import { pause } from "./pause.js";
import { describeProblem } from "./problems.js";
import type {
  Conversion,
  Converted,
  InputFile,
  OptionValues,
  Source,
  TaskProgress,
  Verdict,
} from "./protocol.js";
import { StoredOutput } from "./stored_output.js";
import { ExpendableStorage, MemoryStorage, TemporaryFile } from "./temporary_file.js";
import { FunctionRegistry } from "./view.js";

const FILES_AT_ONCE = 64;

export interface Control {
  signal: AbortSignal;
  onProgress(progress: TaskProgress): void;
}

export function engineOptions(options: OptionValues): Record<string, OptionValue> {
  const entries = Object.entries(options).map(([name, value]) => [
    name,
    value instanceof File ? new BlobFile(value.name, value) : value,
  ]);
  return Object.fromEntries(entries);
}

/** The engine of one worker, with the page's files in it. */
export class Service {
  readonly registry = new FunctionRegistry();
  readonly #engine: Engine;
  readonly #session: Session;
  readonly #prefix: string;
  readonly #slices: ExpendableStorage | undefined;
  readonly #recordingIds = new Map<string, number>();

  private constructor(
    engine: Engine,
    session: Session,
    prefix: string,
    slices: TemporaryFile | undefined,
  ) {
    this.#engine = engine;
    this.#session = session;
    this.#prefix = prefix;
    this.#slices = slices && new ExpendableStorage(slices);
  }

  static async start(module: WebAssembly.Module, prefix: string): Promise<Service> {
    const [engine, scratch, slices] = await Promise.all([
      Engine.create(module),
      TemporaryFile.create(`${prefix}scratch`),
      TemporaryFile.create(`${prefix}scratch-slices`),
    ]);
    const session = engine.openSession({ storage: scratch ?? new MemoryStorage(), pause });
    return new Service(engine, session, prefix, slices);
  }

  get catalog(): Catalog {
    return this.#engine.catalog;
  }

  async addFiles(
    inputs: readonly InputFile[],
    { onProgress }: Control,
  ): Promise<Map<number, Verdict>> {
    const verdicts = new Map<number, Verdict>();
    for (let first = 0; first < inputs.length; first += FILES_AT_ONCE) {
      const batch = inputs
        .slice(first, first + FILES_AT_ONCE)
        .map(({ id, name, blob }) => ({ id, file: new BlobFile(name, blob) }));
      await Promise.all(batch.map(({ file }) => file.fetchHead()));
      for (const { id, file } of batch) verdicts.set(id, this.#addFile(id, file));
      onProgress({ bytesRead: verdicts.size, bytesTotal: inputs.length });
    }
    return verdicts;
  }

  async convert(conversion: Conversion, control: Control): Promise<Converted> {
    const { format, target, pipe, ...source } = conversion;
    let likelySize = 0;
    const output = target
      ? new BrowserOutput(() => pickedFile(target), 0)
      : new BrowserOutput(() => this.#openDestination(pipe, () => likelySize));
    const report = await this.#session.convert({
      ...this.#requestFor(source),
      format,
      output,
      signal: control.signal,
      onProgress: (progress) => {
        if (progress.bytesRead > 0)
          likelySize = (output.size * progress.bytesTotal) / progress.bytesRead;
        control.onProgress({ ...progress, bytesWritten: output.size });
      },
    });
    return { blob: await output.finish(), size: output.size, report };
  }

  analyze(source: Source, control: Control): Promise<Analysis> {
    const { core } = this.#engine;
    let unreported: CoreJob | undefined;
    return Analysis.open(
      { core, session: this.#session, registry: this.registry },
      {
        ...this.#requestFor(source),
        signal: control.signal,
        onStart: (job) => {
          unreported = job;
        },
        // The page offers its downloads without waiting for the picture.
        onProgress: (progress) => {
          const job = unreported;
          const report = job && core.call<Report>(() => job.report());
          if (!report?.summaries.some(({ streams }) => streams.length > 0)) {
            return control.onProgress(progress);
          }
          unreported = undefined;
          control.onProgress({ ...progress, report });
        },
      },
      this.#slices,
    );
  }

  async #openDestination(
    pipe: MessagePort | undefined,
    likelySize: () => number,
  ): Promise<Destination> {
    const openPipe = async () => pipe && PipedDownload.open(pipe);
    const file = await TemporaryFile.create(`${this.#prefix}output`);
    return file
      ? new StoredOutput(file, likelySize, openPipe)
      : ((await openPipe()) ?? blobParts());
  }

  #addFile(fileId: number, file: BlobFile): Verdict {
    try {
      const contents = this.#session.addFile(file, "any");
      const recordings = contents.recordings.map(({ id, name, format }, index) => {
        const key = `${fileId}:${index}`;
        this.#recordingIds.set(key, id);
        return { key, name, format };
      });
      return { recordings, symbols: contents.symbols };
    } catch (error) {
      if (this.#engine.core.isBroken) throw error;
      return { recordings: [], symbols: "", problem: describeProblem(error) };
    } finally {
      file.dropHead();
    }
  }

  #requestFor(source: Source): Pick<JobRequest, "recordings" | "options"> {
    const recordings = source.recordings.map((key) => {
      const id = this.#recordingIds.get(key);
      if (id !== undefined) return id;
      const message = "a recording has changed or gone since it was opened";
      throw new TracemillError("input", message, "Drop it on the page again.");
    });
    return { recordings, options: engineOptions(source.options) };
  }
}
