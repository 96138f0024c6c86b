// Gets binaries by build ID from the team's store, which is laid out as debuginfod's.
import type { BinaryReport } from "../../../worker/types.js";
import { fetchOptional } from "../lib/fetch_optional.js";
import { baseName } from "../lib/format.js";
import type { Activity } from "./activity.js";
import type { GivenFile } from "./files.js";
import { notify } from "./notices.js";

const KINDS = ["executable", "debuginfo"];
const REQUESTS_AT_ONCE = 6;

/** The build IDs that the store has answered for. */
const answered = new Set<string>();

export function forgetStoreAnswers(): void {
  answered.clear();
}

export function wantedFromStore(binaries: readonly BinaryReport[]): BinaryReport[] {
  const wanted = binaries.filter(
    ({ buildId, status, hasLines, hasCode }) =>
      /^[0-9a-f]+$/.test(buildId) &&
      !answered.has(buildId) &&
      !(status === "found" && hasLines && hasCode),
  );
  return [...new Map(wanted.map((binary) => [binary.buildId, binary])).values()];
}

async function fetchBinary(store: URL, { buildId, path }: BinaryReport, signal: AbortSignal) {
  const files: GivenFile[] = [];
  for (const kind of KINDS) {
    const response = await fetchOptional(new URL(`buildid/${buildId}/${kind}`, store), { signal });
    if (!response) continue;
    const size = Number(response.headers.get("Content-Length"));
    if (files.some(({ blob }) => blob.size === size)) {
      // An unstripped binary is in the store as both kinds.
      await response.body?.cancel();
    } else {
      const name = `symbol store/${baseName(path)} (${kind} ${buildId.slice(0, 8)})`;
      files.push({ name, blob: await response.blob(), isFromStore: true });
    }
  }
  return files;
}

export async function fetchFromStore(
  store: URL,
  wanted: readonly BinaryReport[],
  activity: Activity,
): Promise<GivenFile[]> {
  activity.begin("Asking the symbol store", "files");
  const queue = [...wanted];
  const files: GivenFile[] = [];
  const done: string[] = [];
  const work = async () => {
    for (let binary = queue.shift(); binary; binary = queue.shift()) {
      files.push(...(await fetchBinary(store, binary, activity.signal)));
      activity.onProgress({ bytesRead: done.push(binary.buildId), bytesTotal: wanted.length });
    }
  };
  const ends = await Promise.allSettled(Array.from({ length: REQUESTS_AT_ONCE }, work));
  activity.signal.throwIfAborted();
  for (const buildId of done) answered.add(buildId);
  const failure = ends.find((end) => end.status === "rejected");
  if (failure) {
    notify({
      message: `the symbol store did not answer (${failure.reason})`,
      remedy: "Check the connection, or drop the binaries on the page.",
    });
  }
  return files;
}
