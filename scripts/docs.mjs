// npm run docs
// Writes the command reference anew, from the command as it was last built.
import { commandReference, REFERENCE } from "./lib/command_reference.mjs";
import { writeIfChanged } from "./lib/files.mjs";
import { main } from "./lib/run.mjs";

await main(async () => writeIfChanged(REFERENCE, commandReference()));
