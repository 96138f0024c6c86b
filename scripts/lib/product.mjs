import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageProgram } from "../setup/packages.mjs";
import { declareCatalog } from "./catalog_types.mjs";
import { configure, ninja } from "./cmake.mjs";
import { writeIfChanged } from "./files.mjs";
import { ROOT } from "./paths.mjs";
import { Failure, run, say } from "./run.mjs";

/** What `#wasm` of package.json's imports stands for: the module that was built last. */
const WASM_FOLDER = join(ROOT, "build", "wasm");
const LOADERS_OWN_URL = /new URL\(["']tracemill\.wasm["'], ?import\.meta\.url\)\.href/;

/**
 * Builds dist/: the module, the command and the API, and the page if asked.
 * @param {import("../setup/toolchain.mjs").Toolchain} toolchain
 * @param {{quick: boolean, page: boolean}} options
 */
export async function buildProduct(toolchain, { quick, page }) {
  await buildModule(toolchain, quick ? "quick" : "release");
  writeIfChanged(join(ROOT, "dist/types/catalog.d.ts"), await declareCatalog(WASM_FOLDER));
  say("Bundling the command and the API");
  vite("--config", "vite.config.ts");
  if (page && existsSync(join(ROOT, "web", "vite.config.ts"))) {
    say("Bundling the page");
    vite("--config", "web/vite.config.ts");
  }
}

/**
 * @param {import("../setup/toolchain.mjs").Toolchain} toolchain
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

/** @param {...string} args */
function vite(...args) {
  run(packageProgram("vite"), ["build", "--logLevel", "warn", ...args], { stdio: [0, 2, 2] });
}
