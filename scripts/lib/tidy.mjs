import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { setUpLibraries } from "../setup/libraries.mjs";
import { platformOf } from "../setup/platforms.mjs";
import { setUpPrecompiledHeader } from "../setup/precompiled.mjs";
import { setUpLinter } from "../setup/toolchain.mjs";
import { configure, ninja } from "./cmake.mjs";
import { keyOf } from "./files.mjs";
import { CACHE, ROOT } from "./paths.mjs";
import { capture, Failure } from "./run.mjs";

/** @typedef {import("../setup/toolchain.mjs").Toolchain} Toolchain */

/** Holds an empty file for each source that was found clean, named by a hash of what was read. */
const CLEAN = join(CACHE, "tidy");

// Tests copy values freely, and GoogleTest's macros hide their checks from the flow analysis.
const NOT_FOR_TESTS = "--checks=-performance-*,-bugprone-use-after-move";

/**
 * Runs clang-tidy on each source, and thereby on the project's headers that it includes.
 * @param {string[]} sources Relative to the checkout.
 * @param {Toolchain} toolchain
 */
export async function tidy(sources, toolchain) {
  const linter = await setUpLinter();
  const argumentsFor = await setUpArguments(linter, toolchain);
  const settings = readFileSync(join(ROOT, ".clang-tidy"), "utf8");
  const findings = new Set();
  mkdirSync(CLEAN, { recursive: true });

  const check = async (/** @type {string} */ source) => {
    const args = ["--quiet", source, ...argumentsFor(source)];
    const stamp = join(CLEAN, keyOf(linter, settings, args, textsReadBy(source)));
    if (existsSync(stamp)) return;
    try {
      const options = { cwd: ROOT, maxBuffer: 1 << 28 };
      await promisify(execFile)(join(linter, "clang-tidy"), args, options);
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

/**
 * Prepares all that sources include, and returns what gives clang-tidy's arguments for a source.
 * None of them names the checkout, so that checkouts share their results.
 * @param {string} linter
 * @param {Toolchain} toolchain
 */
async function setUpArguments(linter, toolchain) {
  ninja(await configure("native", toolchain), ["protos"], toolchain);
  const libraries = await setUpLibraries(platformOf("native", toolchain), toolchain);
  const includes = Object.values(libraries).flatMap((library) => library.includes);
  const common = [
    ...["--", "-std=c++23", "-Icore", "-I.", "-isystembuild/native/generated"],
    ...includes.map((folder) => `-isystem${folder}`),
  ];

  const compiler = { name: "lint", cxx: join(linter, "clang++"), flags: [] };
  const precompiled = async (/** @type {"core" | "tests"} */ name) => [
    "-include-pch",
    await setUpPrecompiledHeader(name, compiler, includes, toolchain),
  ];
  const core = [...common, ...(await precompiled("core"))];
  const paths = ["FIXTURES", "OPENCSD"].map((name) => `-DTRACEMILL_${name}_DIR=""`);
  const tests = [NOT_FOR_TESTS, ...common, ...(await precompiled("tests")), ...paths];

  const { emscripten, env } = toolchain;
  // The first use of a compiler lays out its headers.
  capture(join(emscripten, "embuilder"), ["build", "sysroot"], { env });
  const sysroot = join(capture(join(emscripten, "em-config"), ["CACHE"], { env }), "sysroot");
  const wasm = [
    ...[...common, "--no-default-config", "--target=wasm32-unknown-emscripten", "-msimd128"],
    ...[`--sysroot=${sysroot}`, `-idirafter${sysroot}/include/compat`],
  ];
  return (/** @type {string} */ source) =>
    source.startsWith("wasm/") ? wasm : source.startsWith("tests/") ? tests : core;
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
