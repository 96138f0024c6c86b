import type { Core } from "../core.js";
import type { Job, JobRequest, Session } from "../engine.js";
import type { Report } from "../types.js";
import type { CoreView, ViewModule } from "./view_core.js";
import {
  BOX_SIZE,
  BoxField,
  type FunctionInfo,
  type FunctionKey,
  type Lens,
} from "./view_types.js";

/** Numbers functions across all of a worker's views, so that the page learns of each once. */
export class FunctionRegistry {
  readonly #ids = new Map<string, number>();
  #news: FunctionInfo[] = [];

  idOf(info: FunctionInfo): number {
    const key = JSON.stringify([info.name, info.binary]);
    let id = this.#ids.get(key);
    if (id === undefined) {
      id = this.#ids.size;
      this.#ids.set(key, id);
      this.#news.push(info);
    }
    return id;
  }

  takeNews(): FunctionInfo[] {
    const news = this.#news;
    this.#news = [];
    return news;
  }
}

export interface ViewSource {
  core: Core;
  session: Session;
  registry: FunctionRegistry;
}

/** A finished job of one of the "view" formats. */
export class View {
  readonly #source: ViewSource;
  readonly #job: Job;
  readonly #handle: CoreView;
  readonly #ids = new Map<number, number>();
  #lastFound: { key: FunctionKey; label: number } | undefined;

  private constructor(source: ViewSource, job: Job) {
    this.#source = source;
    this.#job = job;
    this.#handle = openHandle(source.core, job.handle);
  }

  /** `prepare` is called before anything is read. */
  static async run(
    source: ViewSource,
    request: JobRequest,
    prepare?: (view: CoreView) => void,
  ): Promise<View> {
    const onStart: JobRequest["onStart"] = (job) => {
      const handle = openHandle(source.core, job);
      prepare?.(handle);
      source.core.release(handle);
      request.onStart?.(job);
    };
    return new View(source, await source.session.run({ ...request, onStart }));
  }

  get report(): Report {
    return this.#job.report;
  }

  ask<T>(question: (view: CoreView) => T, lens?: Lens): T {
    return this.#source.core.call<{ answer: T }>(() => {
      if (lens) this.#handle.setLens(lens.measure, lens.thread, lens.search);
      return { answer: question(this.#handle) };
    }).answer;
  }

  /** 0 if this view has no such function. */
  labelOf(key: FunctionKey): number {
    let found = this.#lastFound;
    if (found?.key.name !== key.name || found.key.binary !== key.binary) {
      found = { key, label: this.ask((view) => view.findLabel(key.name, key.binary)) };
      this.#lastFound = found;
    }
    return found.label;
  }

  /** The boxes found since the last call, with the page's ids for labels. */
  takeBoxes(): Float64Array {
    const boxes = this.ask((view) => view.takeBoxes().slice());
    for (let at = BoxField.id; at < boxes.length; at += BOX_SIZE) {
      boxes[at] = this.#idOf(boxes[at] ?? 0);
    }
    return boxes;
  }

  /** The same items, with the page's ids for labels. */
  introduce<Item extends { id: number }>(items: Item[]): Item[] {
    return items.map((item) => ({ ...item, id: this.#idOf(item.id) }));
  }

  close(): void {
    this.#source.core.release(this.#handle);
    this.#job.close();
  }

  #idOf(label: number): number {
    let id = this.#ids.get(label);
    if (id === undefined) {
      id = this.#source.registry.idOf(this.ask((view) => view.describeLabel(label)));
      this.#ids.set(label, id);
    }
    return id;
  }
}

function openHandle(core: Core, job: Job["handle"]): CoreView {
  return core.call<CoreView>((module) => new (module as unknown as ViewModule).View(job));
}
