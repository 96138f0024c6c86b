// The files that the user gave, and what each turned out to be.
import type { InputFile, RecordingInfo, Verdict } from "../../../worker/browser/protocol.js";
import { plural } from "../lib/format.js";
import { notify } from "./notices.js";

const MAX_NOTICES = 3;

export interface GivenFile {
  /** With the folders that it was dropped in. */
  name: string;
  blob: Blob;
  isFromStore?: boolean;
}

export interface OpenFile extends GivenFile, InputFile {
  /** Absent until a worker has looked at it. */
  verdict?: Verdict;
  /** A later file has its name. If this one can no longer be read, that is its new version. */
  hasNamesake?: boolean;
}

export interface OpenRecording extends RecordingInfo {
  file: OpenFile;
}

let fileCount = 0;

function identityOf({ name, blob }: GivenFile): string {
  return JSON.stringify([name, blob.size, blob instanceof File ? blob.lastModified : 0]);
}

/** A file that is given again takes the place of the first. */
export function withFiles(files: readonly OpenFile[], given: readonly GivenFile[]): OpenFile[] {
  const identities = new Set(given.map(identityOf));
  const names = new Set(given.map(({ name }) => name));
  return [
    ...files
      .filter((file) => !identities.has(identityOf(file)))
      .map((file) => (names.has(file.name) ? { ...file, hasNamesake: true } : file)),
    ...given.map((file) => ({ ...file, id: fileCount++ })),
  ];
}

export function recordingsIn(files: readonly OpenFile[]): OpenRecording[] {
  return files.flatMap((file) => file.verdict?.recordings.map((info) => ({ ...info, file })) ?? []);
}

/** What a worker needs to read these recordings: they, all symbols, and what is still in doubt. */
export function filesFor(files: readonly OpenFile[], keys: readonly string[]): OpenFile[] {
  const wanted = new Set(keys);
  const isNeeded = ({ symbols, recordings }: Verdict) =>
    symbols || recordings.some(({ key }) => wanted.has(key));
  return files.filter(({ verdict, hasNamesake }) => !verdict || hasNamesake || isNeeded(verdict));
}

/** The files with their verdicts, less those of no use; and the `news` among all of them. */
export function withVerdicts(known: readonly OpenFile[], verdictOf: ReadonlyMap<number, Verdict>) {
  const files: OpenFile[] = [];
  const news: OpenFile[] = [];
  for (const old of known) {
    const verdict = verdictOf.get(old.id);
    const file = verdict ? { ...old, verdict, hasNamesake: false } : old;
    if (!verdict?.problem) files.push(file);
    if (verdict?.problem ? !old.hasNamesake : !old.verdict) news.push(file);
  }
  return { files, news };
}

/** The file or folder that was dropped. */
export function rootOf({ name }: GivenFile): string {
  return name.split("/", 1)[0] ?? name;
}

/** The symbol files that the user gave, by what was dropped. */
export function symbolSources(files: readonly OpenFile[]): Map<string, OpenFile[]> {
  const sources = new Map<string, OpenFile[]>();
  for (const file of files) {
    if (!file.verdict?.symbols || file.isFromStore) continue;
    const root = rootOf(file);
    if (!sources.get(root)?.push(file)) sources.set(root, [file]);
  }
  return sources;
}

/** Says why files are of no use. A folder is expected to hold some that are not. */
export function explainRejects(judged: readonly OpenFile[]): void {
  const usefulRoots = new Set(judged.filter(({ verdict }) => !verdict?.problem).map(rootOf));
  const rejects = new Map<string, OpenFile>();
  for (const file of judged) {
    const isLoose = rootOf(file) === file.name;
    if (file.verdict?.problem && (isLoose || !usefulRoots.has(rootOf(file)))) {
      rejects.set(rootOf(file), file);
    }
  }
  for (const [root, { name, verdict }] of [...rejects].slice(0, MAX_NOTICES)) {
    const ofFolder = {
      message: `${root}: this folder holds no recording and no symbols`,
      remedy: "Drop the file that you mean by itself: Tracemill then says what it is.",
    };
    notify(root === name && verdict?.problem ? verdict.problem : ofFolder);
  }
  if (rejects.size > MAX_NOTICES) {
    const more = plural(rejects.size - MAX_NOTICES, "more file");
    notify({ message: `${more} could not be used either`, remedy: "" });
  }
}
