import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setUpLibraries } from "../setup/libraries.mjs";
import { platformOf } from "../setup/platforms.mjs";
import { setUpPrecompiledHeader } from "../setup/precompiled.mjs";
import { keyOf, writeIfChanged } from "./files.mjs";
import { ROOT } from "./paths.mjs";
import { capture, Failure, run, say } from "./run.mjs";

/**
 * @typedef {"native" | "fuzz" | "quick" | "release"} Flavour The last two are WebAssembly.
 * @typedef {import("../setup/toolchain.mjs").Toolchain} Toolchain
 */

/**
 * Sets up all that a flavour needs, and returns its configured build folder.
 * @param {Flavour} flavour
 * @param {Toolchain} toolchain
 */
export async function configure(flavour, toolchain) {
  const platform = platformOf(["native", "fuzz"].includes(flavour) ? "native" : "wasm", toolchain);
  // Slower to compile, but a long run gets through many times as many inputs.
  if (flavour === "fuzz") platform.flags.push("-O1");
  const folder = join(ROOT, "build", flavour);
  const args = [
    ...["-S", ROOT, "-B", folder, "-G", "Ninja", `-DTRACEMILL_FLAVOUR=${flavour}`],
    `-DCMAKE_CXX_COMPILER_LAUNCHER=${join(toolchain.bin, "ccache")}`,
    platform.name === "native"
      ? `-DCMAKE_CXX_COMPILER=${platform.cxx}`
      : `--toolchain=${join(toolchain.emscripten, "cmake/Modules/Platform/Emscripten.cmake")}`,
  ];
  const stamp = join(folder, "configured");
  const key = keyOf(args, toolchain.key);
  const fresh = !existsSync(stamp) || readFileSync(stamp, "utf8") !== key;
  if (fresh) rmSync(folder, { recursive: true, force: true });
  writeIfChanged(join(folder, "setup.cmake"), await setUpForCMake(flavour, platform, toolchain));
  if (fresh) {
    say(`Configuring the ${flavour} build`);
    capture(join(toolchain.bin, "cmake"), args, { env: toolchain.env });
    writeFileSync(stamp, key);
  }
  return folder;
}

/**
 * Builds targets of a configured folder, going on after an error so as to show them all.
 * @param {string} folder
 * @param {string[]} targets
 * @param {Toolchain} toolchain
 */
export function ninja(folder, targets, toolchain) {
  const args = ["-C", folder, "-k0", `-j${availableParallelism()}`, ...targets];
  const program = join(toolchain.bin, "ninja");
  try {
    if (process.stderr.isTTY) run(program, args, { env: toolchain.env, stdio: [0, 2, 2] });
    else capture(program, [...args, "--quiet"], { env: toolchain.env });
  } catch (error) {
    // The line after FAILED is the whole command, which buries the compiler's message.
    if (error instanceof Failure)
      error.message = error.message.replace(/^(FAILED: .*)\n.*/gm, "$1");
    throw error;
  }
}

/**
 * Builds the libraries and headers, and returns the text that tells CMakeLists.txt of them.
 * @param {Flavour} flavour
 * @param {import("../setup/platforms.mjs").Platform} platform
 * @param {Toolchain} toolchain
 */
async function setUpForCMake(flavour, platform, toolchain) {
  const libraries = await setUpLibraries(platform, toolchain);
  const flags = [...platform.flags, ...(flavour === "release" ? ["-O3", "-flto"] : [])];
  // As cmake/layers.cmake compiles the sources that use the header.
  const headerFlags = flavour === "release" ? [...flags, "-fignore-exceptions"] : flags;
  const list = (/** @type {string[]} */ ...items) => items.map((item) => `[[${item}]]`).join(" ");
  const header = (/** @type {"core" | "tests"} */ name, /** @type {string[]} */ ...used) => {
    const includes = used.flatMap((library) => libraries[library]?.includes ?? []);
    return setUpPrecompiledHeader(name, { ...platform, flags: headerFlags }, includes, toolchain);
  };
  const lines = [
    `set(TRACEMILL_COMPILE_FLAGS ${list(...flags)})`,
    `set(TRACEMILL_LINK_FLAGS ${list(...platform.flags)})`,
    `set(TRACEMILL_PROTOC ${list(toolchain.protoc)})`,
    `set(TRACEMILL_CORE_PCH ${list(await header("core", "abseil"))})`,
  ];
  if (libraries.googletest) {
    lines.push(`set(TRACEMILL_TESTS_PCH ${list(await header("tests", "abseil", "googletest"))})`);
  }
  for (const [name, { source, archive, includes, needs }] of Object.entries(libraries)) {
    lines.push(
      `import_library(${name} SOURCE ${list(source)} ARCHIVE ${list(archive)}`,
      `  INCLUDES ${list(...includes)} NEEDS ${list(...needs)})`,
    );
  }
  return `${lines.join("\n")}\n`;
}
