// Where a job's bytes go. A file appears whole or not at all: it is written beside its place, and
// renamed.
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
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
import { identityOf } from "./input_files.js";
import { attempt } from "./system_error.js";
import { temporaryPath } from "./temporary.js";

const STANDARD_OUTPUT = 1;

export interface Destination extends HostOutput {
  /** Whether something of its own lies on the disk until it is committed or discarded. */
  readonly isStaged: boolean;
  /** Names a file that the job reads, and throws if that would be replaced. */
  protect(identity: string): void;
  commit(): void;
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
    write: (chunk) => attempt(`write ${name}`, () => writeFully(fd, chunk)),
    protect: (input) => refuseIfSame(`on ${name}`, own, input),
    commit() {},
    discard() {
      if (fd !== STANDARD_OUTPUT) closeSync(fd);
    },
  };
}

function stagedFile(path: string, oldMode: number | undefined): Destination {
  const own = identityAt(path);
  const place = placeOf(path);
  const staged = temporaryPath(dirname(place));
  const file = new OpenFile(staged, oldMode);
  return {
    isStaged: true,
    write: (chunk) => attempt(`write ${path}`, () => file.write(chunk)),
    protect: (input) => refuseIfSame(path, own, input),
    commit: () =>
      attempt(`write ${path}`, () => {
        file.close();
        renameSync(staged, place);
      }),
    discard() {
      rmSync(staged, { force: true });
      file.close();
    },
  };
}

/** A folder for named parts. Files already in it stay, unless a part has their name. */
export function openFolder(path: string): Destination {
  const doing = `write ${path}`;
  const old = attempt(doing, () => statSync(path, { throwIfNoEntry: false }));
  if (path === "-" || (old && !old.isDirectory())) {
    const remedy = "Name a folder for the files, or add --zip to get them in one.";
    throw new TracemillError("usage", `${path} is not a folder`, remedy);
  }
  const place = attempt(doing, () => placeOf(path));
  const staged = temporaryPath(old ? place : dirname(place));
  attempt(doing, () => mkdirSync(staged));
  const inputs = new Set<string | undefined>();
  const names: string[] = [];
  let part: OpenFile | undefined;
  return {
    isStaged: true,
    beginPart: (name) =>
      attempt(`write ${join(path, name)}`, () => {
        if (name !== basename(name)) throw new Error(`the part name ${name} is not plain`);
        const own = identityAt(join(place, name));
        if (own && inputs.has(own)) refuseIfSame(join(path, name), own, own);
        part?.close();
        part = new OpenFile(join(staged, name));
        names.push(name);
      }),
    write(chunk) {
      attempt(doing, () => {
        if (!part) throw new Error("bytes came before the first part");
        part.write(chunk);
      });
    },
    protect: (input) => inputs.add(input),
    commit: () =>
      attempt(doing, () => {
        part?.close();
        if (!old) return renameSync(staged, place);
        for (const name of names) renameSync(join(staged, name), join(place, name));
      }),
    discard() {
      part?.close();
      rmSync(staged, { recursive: true, force: true });
    },
  };
}

/** A new file, which can be closed more than once. */
class OpenFile {
  readonly #fd: number;
  #isOpen = true;

  constructor(path: string, mode?: number) {
    this.#fd = openSync(path, "wx", mode);
    if (mode !== undefined) fchmodSync(this.#fd, mode & 0o777);
  }

  write(chunk: Uint8Array): void {
    writeFully(this.#fd, chunk);
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    closeSync(this.#fd);
  }
}
