// One job on files that are known in advance: what the command and both APIs have in common.
import type { Engine, JobRequest, Session } from "../engine.js";
import { TracemillError } from "../error.js";
import type { Host, HostFile } from "../host.js";
import type { Diagnostic, Report } from "../types.js";

/** How many symbol files are added before the host gets a turn. */
const FILES_PER_TURN = 256;

/** A file or a folder that the user gave as symbols. */
export interface SymbolSource {
  readonly name: string;
  readonly isFolder: boolean;
  /** `warn` is told of what had to be passed over. */
  files(warn: (diagnostic: Diagnostic) => void): Iterable<HostFile>;
}

export interface FileJob extends Omit<JobRequest, "recordings"> {
  inputs: readonly HostFile[];
  symbols: readonly SymbolSource[];
  /** Told of each file that was found to hold symbols. It may throw, to refuse the job. */
  onSymbolFile?: ((file: HostFile) => void) | undefined;
}

export function symbolFile(file: HostFile): SymbolSource {
  return { name: file.name, isFolder: false, files: () => [file] };
}

export function hostWarning(id: string, message: string, remedy: string, count = 1): Diagnostic {
  return { id, severity: "warning", message, remedy, count, firstOffset: null };
}

export async function runJob(engine: Engine, host: Host, job: FileJob): Promise<Report> {
  job.signal?.throwIfAborted();
  const session = engine.openSession(host);
  const warnings: Diagnostic[] = [];
  try {
    const recordings = job.inputs
      .flatMap((file) => session.addFile(file, "recording").recordings)
      .map((recording) => recording.id);
    for (const source of job.symbols) await addSymbols(session, host, source, job, warnings);
    const report = await session.convert({ ...job, recordings });
    return { ...report, diagnostics: [...warnings, ...report.diagnostics] };
  } catch (error) {
    if (error instanceof TracemillError) error.diagnostics.unshift(...warnings);
    throw error;
  } finally {
    session.close();
  }
}

/** A file that holds no symbols costs only itself, and in a folder is not worth a word. */
async function addSymbols(
  session: Session,
  host: Host,
  source: SymbolSource,
  { signal, onSymbolFile }: FileJob,
  warnings: Diagnostic[],
): Promise<void> {
  let [seen, taken] = [0, 0];
  for (const file of source.files((warning) => warnings.push(warning))) {
    const refusal = refusalOf(session, file);
    if (!refusal) {
      taken++;
      onSymbolFile?.(file);
    } else if (!source.isFolder) {
      warnings.push(hostWarning("not-symbols", refusal.message, refusal.remedy));
    }
    if (++seen % FILES_PER_TURN === 0) {
      await host.pause();
      signal?.throwIfAborted();
    }
  }
  if (source.isFolder && taken === 0) {
    const remedy = "Check that it is the folder that you mean.";
    warnings.push(hostWarning("not-symbols", `${source.name}: it holds no symbol file`, remedy));
  }
}

function refusalOf(session: Session, file: HostFile): TracemillError | undefined {
  try {
    session.addFile(file, "symbols");
    return undefined;
  } catch (error) {
    if (error instanceof TracemillError && error.kind === "input") return error;
    throw error;
  }
}
