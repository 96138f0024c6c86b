import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../lib/files.mjs";
import { ROOT } from "../lib/paths.mjs";
import { run, say } from "../lib/run.mjs";

/** Installs the npm packages, unless they are those of the lock file already. */
export function setUpPackages() {
  const stamp = join(ROOT, "node_modules", ".tracemill-lock-hash");
  const wanted = sha256(readFileSync(join(ROOT, "package-lock.json")));
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  say("Installing npm packages");
  // Without scripts, since this package's own `prepare` would come back here. The other flags undo
  // what an outer `npm install -g --omit=dev` or `npm pack --dry-run` passes down.
  const flags = ["--ignore-scripts", "--include=dev", "--no-global", "--no-dry-run"];
  run("npm", ["ci", ...flags, "--no-audit", "--no-fund", "--prefer-offline"], { stdio: [0, 2, 2] });
  writeFileSync(stamp, wanted);
}

/** The path of a program that an npm package brings.
 * @param {string} name */
export function packageProgram(name) {
  return join(ROOT, "node_modules", ".bin", name);
}
