import { join } from "node:path";
import { filesBelow, keyOf, writeIfChanged } from "../lib/files.mjs";
import { CACHE } from "../lib/paths.mjs";
import { capture } from "../lib/run.mjs";
import { RECIPES } from "./recipes.mjs";
import { setUpSource } from "./sources.mjs";
import { step } from "./step.mjs";

/**
 * @typedef {import("./platforms.mjs").Platform} Platform
 * @typedef {import("./toolchain.mjs").Toolchain} Toolchain
 * @typedef {{source: string, archive: string, includes: string[], needs: string[]}} Library
 */

/**
 * Compiles each library into a static archive in the cache, once for each recipe.
 * @param {Platform} platform
 * @param {Toolchain} toolchain
 */
export async function setUpLibraries(platform, toolchain) {
  /** @type {Record<string, Library>} */
  const libraries = {};
  for (const [name, recipe] of Object.entries(RECIPES)) {
    if (recipe.testOnly && platform.name !== "native") continue;
    const source =
      recipe.source === "emscripten" ? toolchain.emscripten : await setUpSource(recipe.source);
    const inSource = (/** @type {string} */ path) => join(source, path);
    const needs = recipe.needs ?? [];
    const includes = recipe.includes.map(inSource);
    const searched = [
      ...includes,
      ...(recipe.ownIncludes ?? []).map(inSource),
      ...needs.flatMap((need) => libraries[need]?.includes ?? []),
    ];
    const flags = [
      ...(recipe.codec ? platform.codecFlags : platform.libraryFlags),
      ...["-w", "-I.", ...searched.map((folder) => `-I${folder}`)],
      ...(recipe.defines ?? []).map((define) => `-D${define}`),
    ];
    const key = keyOf(toolchain.key, recipe, flags);
    const folder = join(CACHE, "libraries", platform.name, `${name}-${key}`);
    await step(folder, `Compiling ${name} (${platform.name})`, () => {
      for (const [file, text] of Object.entries(recipe.ownHeaders ?? {})) {
        writeIfChanged(join(folder, file), text);
      }
      const files = filesBelow(source, new RegExp(`^(${recipe.files.join("|")})$`)).map(inSource);
      writeIfChanged(join(folder, "build.ninja"), ninjaFile(platform, flags, files));
      capture(join(toolchain.bin, "ninja"), ["--quiet"], { cwd: folder, env: toolchain.env });
    });
    for (const [file, text] of Object.entries(recipe.headers ?? {})) {
      writeIfChanged(join(folder, "include", file), text);
    }
    if (recipe.headers) includes.push(join(folder, "include"));
    libraries[name] = { source, archive: join(folder, "library.a"), includes, needs };
  }
  return libraries;
}

/**
 * @param {Platform} platform
 * @param {string[]} flags
 * @param {string[]} files
 */
function ninjaFile({ cc, cxx, ar }, flags, files) {
  const command = (/** @type {string[]} */ ...words) =>
    words.map((word) => `'${word.replaceAll("'", "'\\''").replaceAll("$", "$$$$")}'`).join(" ");
  const path = (/** @type {string} */ file) => file.replace(/[$ :]/g, "$$$&");
  return [
    `rule c\n  command = ${command("ccache", cc, ...flags)} -MD -MF $out.d -c $in -o $out`,
    `rule cxx\n  command = ${command("ccache", cxx, "-std=c++17", ...flags)} -MD -MF $out.d -c $in -o $out`,
    `rule archive\n  command = ${command(ar)} rcs $out $in`,
    ...files.map((file, i) => `build ${i}.o: ${file.endsWith(".c") ? "c" : "cxx"} ${path(file)}`),
    `build library.a: archive ${files.map((_, i) => `${i}.o`).join(" ")}`,
    "",
  ].join("\n");
}
