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
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { TracemillError } from "../error.js";
import type { HostOutput } from "../host.js";
import { writeFully } from "./descriptors.js";
import { FileWriter } from "./file_writer.js";
import { identityOf } from "./input_files.js";
import { attempt, attemptLater } from "./system_error.js";
import { temporaryPath } from "./temporary.js";

const STANDARD_OUTPUT = 1;

export interface Destination extends HostOutput {
  /** Whether something of its own lies on the disk until it is committed or discarded. */
  readonly isStaged: boolean;
  /** Creates that, before the work. Until then, the caller can prepare for its removal. */
  begin(): void;
  /** Names a file that the job reads, and throws if that would be replaced. */
  protect(identity: string): void;
  commit(): Promise<void>;
  /** Removes what has not been committed. */
  discard(): void;
}

/** The file at `path`, "-" for standard output. */
export function openFile(path: string): Destination {
  if (path === "-") return direct("standard output", STANDARD_OUTPUT);
  return attempt(`write ${path}`, () => {
    const old = statSync(path, { throwIfNoEntry: false });
    if (old?.isDirectory() || /[/\\]$/.test(path)) {
      throw new TracemillError("usage", `${path} is a folder`, "Name a file to write.");
    }
    // A device or a pipe must not be replaced.
    if (old && !old.isFile()) return direct(path, openSync(path, "w"));
    if (old) accessSync(path, constants.W_OK);
    return stagedFile(path, old?.mode);
  });
}

function refuseIfSame(name: string, own: string | undefined, input: string): void {
  if (own !== input) return;
  const message = `the output ${name} is also an input`;
  throw new TracemillError("usage", message, "Choose another place for the output.");
}

function identityAt(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && identityOf(stats);
}

/** Where a write to `path` would land, so that a link stays a link. */
function placeOf(path: string): string {
  const place = join(realpathSync.native(dirname(path)), basename(path));
  const isLink = lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? placeOf(resolve(dirname(place), readlinkSync(place))) : place;
}

function direct(name: string, fd: number): Destination {
  const own = identityOf(fstatSync(fd, { bigint: true }));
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

function stagedFile(path: string, oldMode: number | undefined): Destination {
  const doing = `write ${path}`;
  const own = identityAt(path);
  const place = placeOf(path);
  const staged = temporaryPath(dirname(place));
  let file: FileWriter | undefined;
  const opened = () => (file ??= new FileWriter(staged, oldMode));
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
        if (own && inputs.has(own)) refuseIfSame(join(path, name), own, own);
        if (part) closing.push(part.close());
        part = new FileWriter(join(staged, name));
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
