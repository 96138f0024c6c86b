import {
  accessSync,
  constants,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { hostWarning, type SymbolSource } from "../api/job.js";
import type { HostFile } from "../host.js";
import type { Diagnostic } from "../types.js";
import type { InputFiles } from "./input_files.js";
import { attempt, codeOf } from "./system_error.js";

const MAX_LINK_HOPS = 40;

export function isFolder(path: string): boolean {
  return path !== "-" && attempt(`read ${path}`, () => statSync(path).isDirectory());
}

export function symbolFolder(path: string, inputs: InputFiles): SymbolSource {
  return { name: path, isFolder: true, files: (warn) => walk(path, inputs, warn) };
}

/** In a sysroot, a link to "/lib/x" means the sysroot's own file, and not this machine's. */
function followInSysroot(root: string, link: string): string {
  let path = link;
  for (let hops = 0; hops < MAX_LINK_HOPS && lstatSync(path).isSymbolicLink(); hops++) {
    const target = readlinkSync(path);
    const inRoot = join(root, target);
    const isOfSysroot = isAbsolute(target) && lstatSync(inRoot, { throwIfNoEntry: false });
    path = isOfSysroot ? inRoot : resolve(realpathSync(dirname(path)), target);
  }
  return path;
}

/**
 * The regular files below `root`, in an order that depends only on their names. Links to files are
 * followed. Links to folders are not: a sysroot's lead into this machine's own system.
 */
function* walk(
  root: string,
  inputs: InputFiles,
  warn: (diagnostic: Diagnostic) => void,
): Iterable<HostFile> {
  const inside = join(realpathSync(root), sep);
  const unreadable: string[] = [];
  const leadingOut: string[] = [];
  const pending = [{ path: root, isLink: false }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { path, isLink } = next;
    try {
      const target = isLink ? followInSysroot(root, path) : path;
      const stats = statSync(target, { bigint: true });
      if (stats.isFile() && stats.size > 0n) {
        accessSync(target, constants.R_OK);
        yield inputs.regular(target, stats, path);
      } else if (stats.isDirectory() && isLink) {
        if (!join(realpathSync(target), sep).startsWith(inside)) leadingOut.push(path);
      } else if (stats.isDirectory()) {
        const entries = readdirSync(path, { withFileTypes: true });
        for (const entry of entries.sort((a, b) => (a.name < b.name ? 1 : -1))) {
          pending.push({ path: join(path, entry.name), isLink: entry.isSymbolicLink() });
        }
      }
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      // A link that leads nowhere is common in a sysroot, and hides nothing.
      if (!isLink || codeOf(error) === "EACCES") unreadable.push(path);
    }
  }
  const tell = (paths: string[], id: string, what: string, remedy: string) => {
    const more = paths.length > 1 ? ` and ${paths.length - 1} more` : "";
    if (paths[0]) warn(hostWarning(id, `${paths[0]}${more}: ${what}`, remedy, paths.length));
  };
  tell(unreadable, "symbols-unreadable", "cannot be read", "Check the permissions.");
  tell(
    leadingOut,
    "symbols-link",
    "a link to a folder elsewhere is not followed",
    "If that folder holds symbols, give it too.",
  );
}
