import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { keyOf } from "../lib/files.mjs";
import { CACHE, ROOT } from "../lib/paths.mjs";
import { capture, Failure, run, which } from "../lib/run.mjs";
import { download, verified } from "./download.mjs";
import { step } from "./step.mjs";

const EMSCRIPTEN_VERSION = "4.0.9";
const MICROMAMBA_RELEASE =
  "https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0";

const NATIVE_PACKAGES = [
  "cmake=4",
  "ninja",
  "ccache",
  "clangxx=21",
  "clang-tools=21",
  "compiler-rt=21",
  "lld=21",
  "llvm-tools=21",
];
const EMSCRIPTEN_PACKAGES = [`emscripten=${EMSCRIPTEN_VERSION}`, "nodejs=22"];

// These need a prefix of their own. The emscripten package pins binaryen 117, with which every
// optimized link fails; protoc must match the runtime in pins.mjs.
const HELPER_PACKAGES = ["binaryen=121", "libprotobuf=3.21.12"];

// From 22 on, clang-tidy passes over system headers, and takes a quarter of the time. Emscripten's
// package holds the compilers at 21.
const LINTER_PACKAGES = ["clang-tools=22", "clangxx=22"];

/**
 * @typedef {object} Toolchain
 * @property {string} key Changes when the compilers do.
 * @property {string} bin The folder of clang, CMake, Ninja, ccache and the LLVM tools.
 * @property {string} emscripten The folder of emcc and its system libraries' source.
 * @property {string} protoc
 * @property {NodeJS.ProcessEnv} env The environment in which to run them.
 */

/** @returns {Promise<Toolchain>} */
export async function setUpToolchain() {
  const own = usersEmscripten();
  const packages = own ? NATIVE_PACKAGES : [...NATIVE_PACKAGES, ...EMSCRIPTEN_PACKAGES];
  const main = await install("compilers", packages);
  const helpers = await install("helpers", HELPER_PACKAGES);
  const bin = join(main, "bin");
  return {
    key: keyOf(main, own),
    bin,
    emscripten: own?.folder ?? join(main, "lib", `emscripten-${EMSCRIPTEN_VERSION}`),
    protoc: join(helpers, "bin", "protoc"),
    env: {
      ...process.env,
      ...(own ? {} : { EM_BINARYEN_ROOT: helpers, EM_CONFIG: undefined }),
      PATH: `${bin}${delimiter}${process.env.PATH}`,
      CCACHE_DIR: join(CACHE, "ccache"),
      CCACHE_MAXSIZE: "10G",
      // Relative paths, and no working directory in the hash, let checkouts share results.
      CCACHE_BASEDIR: ROOT,
      CCACHE_NOHASHDIR: "1",
      CCACHE_COMPILERTYPE: "clang",
      CCACHE_DEPEND: "1",
      CCACHE_SLOPPINESS: "pch_defines,time_macros,include_file_mtime,include_file_ctime",
    },
  };
}

/** The folder of clang-tidy, and of the compiler whose precompiled headers it can read. */
export async function setUpLinter() {
  return join(await install("linter", LINTER_PACKAGES), "bin");
}

/** The Emscripten on PATH, if it is a 4.x no older than the pinned one, and links with -O2. */
function usersEmscripten() {
  const emcc = which("emcc");
  if (!emcc) return undefined;
  try {
    const version = capture(emcc, ["-dumpversion"]);
    const older = version.localeCompare(EMSCRIPTEN_VERSION, "en", { numeric: true }) < 0;
    if (older || !version.startsWith("4.")) return undefined;
    const binaryen = capture("em-config", ["BINARYEN_ROOT"]);
    capture(join(binaryen, "bin", "wasm-opt"), ["--no-stack-ir", "--version"]);
    return { version, folder: capture("em-config", ["EMSCRIPTEN_ROOT"]) };
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** @param {string} name
 * @param {string[]} packages */
function install(name, packages) {
  const prefix = join(CACHE, "tools", `${name}-${keyOf(packages)}`);
  return step(prefix, `Installing ${packages.join(" ")}`, async () => {
    const installer = which("micromamba", "mamba", "conda") ?? (await getMicromamba());
    rmSync(prefix, { recursive: true, force: true });
    const channel = ["--override-channels", "--channel", "conda-forge"];
    run(installer, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...packages]);
  });
}

async function getMicromamba() {
  /** @type {Record<string, string | undefined>} */
  const platforms = {
    "linux-x64": "linux-64",
    "linux-arm64": "linux-aarch64",
    "darwin-x64": "osx-64",
    "darwin-arm64": "osx-arm64",
  };
  const platform = platforms[`${process.platform}-${process.arch}`];
  if (!platform) throw new Failure("Tracemill builds on Linux and macOS. On Windows, use WSL.");
  const folder = join(CACHE, "tools", "micromamba");
  const program = join(folder, "micromamba");
  await step(folder, "Downloading micromamba", async () => {
    const url = `${MICROMAMBA_RELEASE}/micromamba-${platform}`;
    const hash = new TextDecoder().decode(await download(`${url}.sha256`)).slice(0, 64);
    mkdirSync(folder, { recursive: true });
    writeFileSync(program, verified(await download(url), hash, url), { mode: 0o755 });
  });
  return program;
}
