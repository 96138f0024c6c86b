// Removes what the workers leave in the origin's private file system. A name is TAB.WORKER.USE.

const TAB = `tracemill-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
/** An ended worker's files stay locked for about two seconds. */
const RETRY_DELAYS_MS = [0, 1000, 2000, 4000, 8000];
const MIN_DOWNLOAD_MS = 120_000;
const SLOWEST_DISK_BYTES_PER_MS = 5000;

let workerCount = 0;

export function newPrefix(): string {
  return `${TAB}.${workerCount++}.`;
}

/** How long an output is kept: nothing tells a page that its download has ended. */
export function downloadTimeMs(size: number): number {
  return MIN_DOWNLOAD_MS + size / SLOWEST_DISK_BYTES_PER_MS;
}

async function removeWhere(isDue: (entry: FileSystemFileHandle) => Promise<boolean> | boolean) {
  // Some private windows, and pages that came by plain HTTP, have no such storage.
  const root = await navigator.storage?.getDirectory().catch(() => undefined);
  if (!root) return true;
  const removals: Promise<void>[] = [];
  for await (const entry of root.values()) {
    const remove = async () => {
      if (entry instanceof FileSystemFileHandle && (await isDue(entry))) {
        await root.removeEntry(entry.name);
      }
    };
    removals.push(remove());
    removals.at(-1)?.catch(() => {});
  }
  return (await Promise.allSettled(removals)).every(({ status }) => status === "fulfilled");
}

export async function removeTemporaryFiles(prefix: string): Promise<void> {
  for (const delay of RETRY_DELAYS_MS) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (await removeWhere(({ name }) => name.startsWith(prefix))) return;
  }
}

/** Marks this tab as alive, and removes the files of those that are not. */
export async function sweepTemporaryFiles(): Promise<void> {
  if (!isSecureContext) return;
  void navigator.locks.request(TAB, () => new Promise(() => {}));
  await removeWhere(async (entry) => {
    const [tab = ""] = entry.name.split(".");
    if (tab === TAB || !tab.startsWith("tracemill-")) return false;
    const { held = [] } = await navigator.locks.query();
    if (held.some(({ name }) => name === tab)) return false;
    const { size, lastModified } = await entry.getFile();
    return entry.name.includes(".scratch") || Date.now() > lastModified + downloadTimeMs(size);
  });
}
