import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { packageProgram } from "../setup/packages.mjs";
import { declareCatalog } from "./catalog_types.mjs";
import { configure, ninja } from "./cmake.mjs";
import { writeIfChanged } from "./files.mjs";
import { NOTICES, noticesText, SOURCE_ARCHIVE, writeSourceArchive } from "./notices.mjs";
import { ROOT } from "./paths.mjs";
import { Failure, run, say } from "./run.mjs";

/** @typedef {import("../setup/toolchain.mjs").Toolchain} Toolchain */

/** What the imports of package.json stand for: the module that was built last. */
const WASM_FOLDER = join(ROOT, "build", "wasm");
const DIST = join(ROOT, "dist");
const LOADERS_OWN_URL = /new URL\(["']tracemill\.wasm["'], ?import\.meta\.url\)\.href/;

/**
 * Builds dist/: the module, the command and the APIs. With the page, it is a whole package.
 * @param {Toolchain} toolchain
 * @param {{quick: boolean, page: boolean}} options
 */
export async function buildProduct(toolchain, { quick, page }) {
  await buildModule(toolchain, quick ? "quick" : "release");
  writeIfChanged(join(WASM_FOLDER, "catalog.d.ts"), await declareCatalog(WASM_FOLDER));
  if (page) rmSync(DIST, { recursive: true, force: true });

  say("Bundling the command and the API");
  vite("--app", "--config", "vite.config.ts");
  chmodSync(join(DIST, "cli.js"), 0o755);
  copyFileSync(join(WASM_FOLDER, "tracemill.wasm"), join(DIST, "tracemill.wasm"));
  writeJson(join(DIST, "package.json"), { type: "commonjs" });
  if (!page) return;

  declareApi();
  await buildPage(toolchain);
}

/**
 * @param {Toolchain} toolchain
 * @param {"quick" | "release"} flavour
 */
async function buildModule(toolchain, flavour) {
  const folder = await configure(flavour, toolchain);
  say(`Compiling the core to WebAssembly (${flavour})`);
  ninja(folder, [], toolchain);
  mkdirSync(WASM_FOLDER, { recursive: true });
  for (const name of ["tracemill.wasm", "tracemill.d.ts"]) {
    copyFileSync(join(folder, name), join(WASM_FOLDER, name));
  }
  // The host brings the compiled module. A bundler that saw this URL would embed a second copy.
  const loader = readFileSync(join(folder, "tracemill.js"), "utf8");
  if (!LOADERS_OWN_URL.test(loader)) throw new Failure("Emscripten's loader has changed its shape");
  writeIfChanged(join(WASM_FOLDER, "tracemill.js"), loader.replace(LOADERS_OWN_URL, '""'));
}

function declareApi() {
  const folder = join(DIST, "types");
  // Types are checked by `npm run lint`, so that a slip in them does not stop a build.
  run(packageProgram("tsc"), ["--project", "tsconfig.api.json", "--noCheck"], { stdio: [0, 2, 2] });
  copyFileSync(join(WASM_FOLDER, "catalog.d.ts"), join(folder, "catalog.d.ts"));
  const imports = { "#catalog": { types: "./catalog.d.ts" } };
  writeJson(join(folder, "package.json"), { type: "module", imports });
}

/** @param {Toolchain} toolchain */
async function buildPage(toolchain) {
  const notices = await noticesText(toolchain);
  writeIfChanged(join(ROOT, "build", NOTICES), notices);
  say("Bundling the page");
  vite("--config", "web/vite.config.ts");
  for (const folder of [DIST, join(DIST, "web")]) writeIfChanged(join(folder, NOTICES), notices);
  await writeSourceArchive(join(DIST, "web", SOURCE_ARCHIVE));
}

/** @param {...string} args */
function vite(...args) {
  run(packageProgram("vite"), ["build", "--logLevel", "warn", ...args], { stdio: [0, 2, 2] });
}

/** @param {string} path
 * @param {object} value */
function writeJson(path, value) {
  writeIfChanged(path, `${JSON.stringify(value, null, 2)}\n`);
}
