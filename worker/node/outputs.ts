// Where a job's bytes go. A file appears whole or not at all: it is written beside its place, and
// renamed.
import {
  accessSync,
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type SplitOptions, writesParts } from "../api/options.js";
import { TracemillError } from "../error.js";
import type { HostOutput } from "../host.js";
import { STANDARD_OUTPUT, writeFully } from "./descriptors.js";
import { FileWriter } from "./file_writer.js";
import { identityAt, identityOf } from "./input_files.js";
import { attempt, attemptLater } from "./system_error.js";
import { temporaryPath } from "./temporary.js";

export interface Destination extends HostOutput {
  /** Whether something of its own lies on the disk until it is committed or discarded. */
  readonly isStaged: boolean;
  /** Creates that, before the work. Until then, the caller can prepare for its removal. */
  begin(): void;
  /** Names a file that the job reads, and throws if that would be replaced. */
  protect(identity: string | undefined): void;
  commit(): Promise<void>;
  /** Removes what has not been committed. */
  discard(): void;
}

/** A folder if the options give several files, or else a file. */
export function openDestination(path: string, options: SplitOptions): Destination {
  return writesParts(options) ? openFolder(path) : openFile(path);
}

/** The file at `path`, "-" for standard output. */
export function openFile(path: string): Destination {
  if (path === "-") return direct("standard output", STANDARD_OUTPUT);
  return attempt(`write ${path}`, () => {
    const old = statSync(path, { throwIfNoEntry: false });
    if (old?.isDirectory() || /[/\\]$/.test(path)) {
      throw new TracemillError("usage", `${path} is a folder`, "Name a file to write.");
    }
    // As /dev/stdout is. The shell may have opened it to append, and may write more to it.
    if (old && identityAt(path) === identityOfOpen(STANDARD_OUTPUT)) return openFile("-");
    // A device or a pipe must not be replaced.
    if (old && !old.isFile()) return direct(path, openSync(path, "w"));
    if (old) accessSync(path, constants.W_OK);
    return stagedFile(path, old);
  });
}

function refuseIfSame(name: string, own: string | undefined, input: string | undefined): void {
  if (own === undefined || own !== input) return;
  const message = `the output ${name} is also an input`;
  throw new TracemillError("usage", message, "Choose another place for the output.");
}

/** Where a write to `path` would land, so that a link stays a link. */
function placeOf(path: string): string {
  const place = join(realpathSync.native(dirname(path)), basename(path));
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? placeOf(resolve(dirname(place), readlinkSync(place))) : place;
}

function identityOfOpen(fd: number): string {
  return identityOf(fstatSync(fd, { bigint: true }));
}

function direct(name: string, fd: number): Destination {
  const own = identityOfOpen(fd);
  return {
    isStaged: false,
    begin() {},
    write: (chunk) => attempt(`write ${name}`, () => writeFully(fd, chunk)),
    protect: (input) => refuseIfSame(`on ${name}`, own, input),
    async commit() {},
    discard() {
      if (fd !== STANDARD_OUTPUT) closeSync(fd);
    },
  };
}

function stagedFile(path: string, old: Stats | undefined): Destination {
  const doing = `write ${path}`;
  const own = identityAt(path);
  const place = placeOf(path);
  const staged = temporaryPath(dirname(place));
  let file: FileWriter | undefined;
  const opened = () => (file ??= new FileWriter(staged, old));
  return {
    isStaged: true,
    begin: () => attempt(doing, opened),
    write: (chunk) => attempt(doing, () => opened().write(chunk)),
    drain: () => attemptLater(doing, () => opened().drain()),
    protect: (input) => refuseIfSame(path, own, input),
    commit: () =>
      attemptLater(doing, async () => {
        await opened().close();
        renameSync(staged, place);
      }),
    discard() {
      file?.abandon();
      rmSync(staged, { force: true });
    },
  };
}

/** Moves a finished part to its place in `folder`. */
export type Placer = (staged: string, folder: string) => void;

const underItsName: Placer = (staged, folder) => renameSync(staged, join(folder, basename(staged)));

/** A folder for named parts. Files already in it stay, unless a part takes their place. */
export function openFolder(path: string, placePart = underItsName): Destination {
  const doing = `write ${path}`;
  const old = attempt(doing, () => statSync(path, { throwIfNoEntry: false }));
  if (path === "-" || (old && !old.isDirectory())) {
    const remedy = "Name a folder for the files, which need not exist yet.";
    throw new TracemillError("usage", `${path} is not a folder`, remedy);
  }
  const place = attempt(doing, () => placeOf(path));
  const staged = temporaryPath(old ? place : dirname(place));
  const inputs = new Set<string | undefined>();
  const names: string[] = [];
  const closing: Promise<void>[] = [];
  let part: FileWriter | undefined;
  const drain = async () => {
    await Promise.all(closing.splice(0));
    await part?.drain();
  };
  return {
    isStaged: true,
    begin: () => attempt(doing, () => mkdirSync(staged)),
    beginPart: (name) =>
      attempt(`write ${join(path, name)}`, () => {
        if (name !== basename(name)) throw new Error(`the part name ${name} is not plain`);
        const own = identityAt(join(place, name));
        if (inputs.has(own)) refuseIfSame(join(path, name), own, own);
        if (part) closing.push(part.close());
        part = new FileWriter(
          join(staged, name),
          statSync(join(place, name), { throwIfNoEntry: false }),
        );
        names.push(name);
      }),
    write(chunk) {
      attempt(doing, () => {
        if (!part) throw new Error("bytes came before the first part");
        part.write(chunk);
      });
    },
    drain: () => attemptLater(doing, drain),
    protect: (input) => inputs.add(input),
    commit: () =>
      attemptLater(doing, async () => {
        await Promise.all([drain(), part?.close()]);
        mkdirSync(place, { recursive: true });
        for (const name of names) placePart(join(staged, name), place);
      }),
    discard() {
      void Promise.allSettled(closing);
      part?.abandon();
      rmSync(staged, { recursive: true, force: true });
    },
  };
}
