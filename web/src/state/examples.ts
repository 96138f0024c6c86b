// Recordings that the project made for its tests.
import art from "../../../tests/fixtures/art/app-startup.trace?url";
import etmLibrary from "../../../tests/fixtures/etm/symbols/libdemo.so?url";
import etmProgram from "../../../tests/fixtures/etm/symbols/threads?url";
import etm from "../../../tests/fixtures/etm/threads-wide-framed.perf.data?url";
import hitrace from "../../../tests/fixtures/hitrace/gallery-scroll.sys?url";
import samples from "../../../tests/fixtures/perf/lantern.data?url";
import samplesProgram from "../../../tests/fixtures/perf/symbols/lantern?url";
import { startWorker } from "../engine/workers.js";
import { notify } from "./notices.js";
import { addFiles, workspace } from "./workspace.js";

interface Example {
  title: string;
  about: string;
  /** Addresses by file name. */
  files: Record<string, string>;
  /** It is small, and runs much of the module. */
  warmsUp?: boolean;
}

export const EXAMPLES: readonly Example[] = [
  {
    title: "perf.data samples",
    about: "A path tracer in C++",
    files: { "lantern.data": samples, lantern: samplesProgram },
    warmsUp: true,
  },
  {
    title: "CoreSight ETM",
    about: "Every call of four threads",
    files: { "etm.perf.data": etm, threads: etmProgram, "libdemo.so": etmLibrary },
    warmsUp: true,
  },
  {
    title: "ART method trace",
    about: "An Android app starts up",
    files: { "app-startup.trace": art },
  },
  {
    title: "hitrace",
    about: "An OpenHarmony gallery scrolls",
    files: { "gallery-scroll.sys": hitrace },
  },
];

async function fetchFile([name, url]: [string, string]) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return { name, blob: await response.blob() };
}

export async function openExample({ files }: Example): Promise<void> {
  try {
    addFiles(await Promise.all(Object.entries(files).map(fetchFile)));
  } catch (error) {
    notify({
      message: `the example could not be fetched (${String(error)})`,
      remedy: "Check the connection. Your own files need none.",
    });
  }
}

/**
 * A browser compiles each function of the module at its first call, which is half of the time that
 * a small file takes. So examples are read, unseen, until the user brings a file.
 */
export async function warmUp(): Promise<void> {
  const files = EXAMPLES.flatMap(({ files, warmsUp }) => (warmsUp ? Object.entries(files) : []));
  const given = await Promise.all(files.map(fetchFile));
  if (workspace.state.files.length > 0) return;
  const worker = await startWorker();
  const unsubscribe = workspace.subscribe(() => worker.end());
  await worker.call("warmUp", [given.map((file, id) => ({ ...file, id }))]).finally(() => {
    unsubscribe();
    worker.end();
  });
}
