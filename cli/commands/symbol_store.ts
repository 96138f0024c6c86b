import { openStore, storedFiles } from "../../worker/node/symbol_store.js";
import { usageError } from "../arguments.js";
import type { Command } from "../command.js";
import { grouped } from "../layout.js";
import { runToEnd } from "../run_job.js";
import { print, tellDiagnostics } from "../terminal.js";

export const symbolStore: Command = {
  name: "symbol-store",
  usage: "PATH... -o FOLDER",
  summary: "Copies binaries into a folder by build ID, from which a hosted page can get them.",

  notes: () => [
    "A PATH is an ELF file, or a folder or archive of them. Each build gets FOLDER/buildid/ID/debuginfo,",
    "FOLDER/buildid/ID/executable, or both. What the folder holds stays, unless a richer file comes.",
  ],

  flags: () => [
    {
      name: "o",
      takes: "one",
      placeholder: "FOLDER",
      group: "Files",
      help: "The store to make, or to add to.",
    },
  ],

  async run({ positionals: symbols, values }, engine) {
    const [root] = values.get("o") ?? [];
    if (symbols.length === 0) throw usageError("there is no input", "Name a folder of binaries.");
    if (root === undefined) throw usageError("there is no output", "Add -o FOLDER.");
    const stored = new Set<string>();
    const { diagnostics } = await runToEnd(
      engine,
      {
        format: "symbol-store",
        inputs: [],
        symbols,
        moreSymbols: (files) => storedFiles(root, files),
      },
      openStore(root, (buildId) => stored.add(buildId)),
    );
    tellDiagnostics(diagnostics);
    print([`Builds added or improved in ${root}: ${grouped(stored.size)}`]);
  },
};
