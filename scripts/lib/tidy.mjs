import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { configure, ninja } from "./cmake.mjs";
import { keyOf } from "./files.mjs";
import { CACHE, ROOT } from "./paths.mjs";
import { capture, Failure } from "./run.mjs";

/** Holds an empty file for each source that was found clean, named by a hash of what was read. */
const CLEAN = join(CACHE, "tidy");

/**
 * Runs clang-tidy on each source, and thereby on the project's headers that it includes.
 * @param {string[]} sources Relative to the checkout.
 * @param {import("../setup/toolchain.mjs").Toolchain} toolchain
 */
export async function tidy(sources, toolchain) {
  const folder = await configure("native", toolchain);
  ninja(folder, ["protos"], toolchain);
  mkdirSync(CLEAN, { recursive: true });
  /** @type {{file: string, command: string}[]} */
  const database = JSON.parse(readFileSync(join(folder, "compile_commands.json"), "utf8"));
  const commands = new Map(database.map(({ file, command }) => [file, command]));
  const settings = readFileSync(join(ROOT, ".clang-tidy"), "utf8");
  const findings = new Set();

  const check = async (/** @type {string} */ source) => {
    const command = commands.get(join(ROOT, source));
    const args = command ? ["-p", folder] : ["--", ...uncompiledFlags(source, commands, toolchain)];
    if (source.startsWith("tests/")) args.unshift(`--checks=${NOT_FOR_TESTS}`);
    const flags = [command, ...args].join(" ").replaceAll(ROOT, "");
    const stamp = join(CLEAN, keyOf(toolchain.key, settings, flags, textsReadBy(source)));
    if (existsSync(stamp)) return;
    try {
      await promisify(execFile)(join(toolchain.bin, "clang-tidy"), ["--quiet", source, ...args], {
        cwd: ROOT,
        maxBuffer: 1 << 28,
      });
      writeFileSync(stamp, "");
    } catch (error) {
      const { stdout, message } = /** @type {Error & {stdout: string}} */ (error);
      // A header's finding comes once for each source that includes it.
      for (const finding of (stdout || message).split(/^(?=\S+: error: )/m)) findings.add(finding);
    }
  };

  const queue = sources.values();
  const work = async () => {
    for (const source of queue) await check(source);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (findings.size > 0) throw new Failure([...findings].join("").replaceAll(`${ROOT}/`, ""));
}

// Tests copy values freely, and GoogleTest's macros hide their checks from the flow analysis.
const NOT_FOR_TESTS = "-performance-*,-bugprone-use-after-move";

/**
 * Flags for a source that the native build does not compile: those of the core's top layer, and
 * for wasm/ Emscripten's target and headers in place of the native ones.
 * @param {string} source
 * @param {Map<string, string>} commands
 * @param {import("../setup/toolchain.mjs").Toolchain} toolchain
 */
function uncompiledFlags(source, commands, { emscripten, env }) {
  const libraries = new Set([...commands.values()].join(" ").match(/(?<=-isystem )("[^"]+"|\S+)/g));
  const flags = ["-std=c++23", "-Icore", "-I."];
  for (const folder of libraries) flags.push(`-isystem${folder.replaceAll('"', "")}`);
  if (!source.startsWith("wasm/")) return flags;
  const sysroot = join(capture(join(emscripten, "em-config"), ["CACHE"], { env }), "sysroot");
  const target = ["--target=wasm32-unknown-emscripten", `--sysroot=${sysroot}`, "-msimd128"];
  return [...flags, ...target, `-idirafter${sysroot}/include/compat`];
}

/** The text of a file, and of all the project's files that it includes.
 * @param {string} source */
function textsReadBy(source) {
  const paths = new Set([join(ROOT, source)]);
  const texts = [];
  for (const path of paths) {
    const text = readFileSync(path, "utf8");
    texts.push(text);
    for (const [, header = ""] of text.matchAll(/^#include "(.+)"/gm)) {
      const name = header.replace(/\.pb\.h$/, ".proto");
      const places = [join(path, "..", name), join(ROOT, "core", name), join(ROOT, name)];
      const found = places.find(existsSync);
      if (found) paths.add(found);
    }
  }
  return texts;
}
