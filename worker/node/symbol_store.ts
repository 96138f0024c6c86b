// A folder of binaries by build ID, in the layout of a debuginfod server's paths.
// core/writers/symbol_store chooses the files, and says how they are named on their way.
import { copyFileSync, existsSync, linkSync, mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { SymbolSource } from "../api/job.js";
import type { InputFiles } from "./input_files.js";
import { type Destination, openFolder } from "./outputs.js";
import { symbolFolder } from "./symbol_folder.js";
import { succeeds } from "./system_error.js";

const BY_BUILD_ID = "buildid";

/** What the store holds already, so that a poorer file never replaces a richer one. */
export function storedFiles(root: string, inputs: InputFiles): SymbolSource[] {
  const folder = join(root, BY_BUILD_ID);
  if (!existsSync(folder)) return [];
  const source = symbolFolder(folder, inputs);
  const files: SymbolSource["files"] = (warn) =>
    Array.from(source.files(warn), (file) => ({
      ...file,
      name: `[store] ${basename(dirname(file.name))}.${basename(file.name)}`,
    }));
  return [{ ...source, files }];
}

/** `onStored` is told the build ID of each file that is added or replaced. */
export function openStore(root: string, onStored: (buildId: string) => void): Destination {
  return openFolder(root, (staged, place) => {
    const [buildId = "", role = "", secondRole] = basename(staged).split(".");
    const folder = join(place, BY_BUILD_ID, buildId);
    mkdirSync(folder, { recursive: true });
    if (secondRole) {
      const twin = `${staged}.twin`;
      if (!succeeds(() => linkSync(staged, twin))) copyFileSync(staged, twin);
      renameSync(twin, join(folder, secondRole));
    }
    renameSync(staged, join(folder, role));
    onStored(buildId);
  });
}
