import type { Engine } from "../worker/engine.js";
import type { Catalog } from "../worker/types.js";
import type { Arguments, Flag } from "./arguments.js";

export interface Command {
  name: string;
  /** What follows the name, for the usage line. */
  usage: string;
  summary: string;
  flags(catalog: Catalog): Flag[];
  /** Lines that its help has beside the flags. */
  notes?(catalog: Catalog): string[];
  run(args: Arguments, engine: Engine): Promise<void>;
}
