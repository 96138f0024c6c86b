// The Web Worker's entry: it answers the calls of protocol.ts.
import type { Analysis } from "./analysis.js";
import { setHeld } from "./pause.js";
import { describeProblem } from "./problems.js";
import type { Calls, Reply, Request, Tasks } from "./protocol.js";
import { type Control, engineOptions, Service } from "./service.js";

declare const self: DedicatedWorkerGlobalScope;

type Handlers = {
  [Method in keyof Tasks]: (
    control: Control,
    ...args: Parameters<Tasks[Method]>
  ) => Promise<ReturnType<Tasks[Method]>>;
};

// The page waits for `start` before any other call, and for `analyze` before any query.
let service: Service;
let analysis: Analysis;
const running = new Map<number, AbortController>();

const tasks: Handlers = {
  async start(_control, module, prefix) {
    service = await Service.start(module, prefix);
    return service.catalog;
  },
  addFiles: (control, files) => service.addFiles(files, control),
  async warmUp(control, files) {
    const verdicts = await service.addFiles(files, control);
    for (const { key } of [...verdicts.values()].flatMap(({ recordings }) => recordings)) {
      await service.analyze({ recordings: [key], options: {} }, control);
    }
  },
  convert: (control, conversion) => service.convert(conversion, control),
  async analyze(control, source) {
    analysis = await service.analyze(source, control);
    return { report: analysis.report, outline: analysis.outline };
  },
  narrow: (control, filters) => analysis.narrow(engineOptions(filters), control),
  readDetail: (control, window) => analysis.readDetail(window, control),
};

function isTask(method: keyof Calls): method is keyof Tasks {
  return method in tasks;
}

function reply(message: Reply): void {
  self.postMessage(message);
}

async function answer(id: number, method: keyof Calls, args: unknown[]): Promise<void> {
  const controller = new AbortController();
  const control: Control = {
    signal: controller.signal,
    onProgress: (progress) => reply({ kind: "progress", id, progress }),
  };
  running.set(id, controller);
  try {
    const result: unknown = isTask(method)
      ? await Reflect.apply(tasks[method], tasks, [control, ...args])
      : Reflect.apply(analysis[method], analysis, args);
    reply({ kind: "done", id, result, functions: service.registry.takeNews() });
  } catch (error) {
    reply({ kind: "failed", id, problem: describeProblem(error) });
  } finally {
    running.delete(id);
  }
}

self.onmessage = ({ data: request }: MessageEvent<Request>) => {
  if (request.kind === "cancel") running.get(request.id)?.abort();
  else if (request.kind === "hold") setHeld(request.isHeld);
  else void answer(request.id, request.method, request.args);
};
