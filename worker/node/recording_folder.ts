// `perf record --threads` writes a folder, which the core reads as its files joined.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { HostFile } from "../host.js";
import { isFolder } from "./symbol_folder.js";
import { attempt } from "./system_error.js";

/** The paths of `data`, `data.0` and so on. None if `path` is no such folder. */
export function partsOf(path: string): string[] {
  if (!isFolder(path)) return [];
  const names = attempt(`read ${path}`, () => readdirSync(path));
  if (!names.includes("data") || !names.includes("data.0")) return [];
  return names
    .filter((name) => /^data(\.\d+)?$/.test(name))
    .sort()
    .map((name) => join(path, name));
}

export function joinedFile(name: string, parts: readonly HostFile[]): HostFile {
  return {
    name,
    size: parts.reduce((sum, { size }) => sum + size, 0),
    read(offset, into) {
      let [start, done] = [0, 0];
      for (const part of parts) {
        const at = offset + done - start;
        if (at >= 0 && at < part.size && done < into.length) {
          done += part.read(at, into.subarray(done, done + part.size - at));
        }
        start += part.size;
      }
      return done;
    },
  };
}
