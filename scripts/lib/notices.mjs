// What the licences of the libraries ask to go with the module.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PINS } from "../setup/pins.mjs";
import { RECIPES } from "../setup/recipes.mjs";
import { setUpSource } from "../setup/sources.mjs";
import { CACHE, ROOT } from "./paths.mjs";
import { capture } from "./run.mjs";

export const NOTICES = "THIRD-PARTY-NOTICES.txt";
export const SOURCE_ARCHIVE = "source.tar.gz";

const PREFACE = `Tracemill is under the Apache License 2.0, whose text comes first. It contains the libraries that
follow, unchanged, each under its own licence.

libdwarf and libiberty are under the GNU Lesser General Public License. You may change them, link
Tracemill with your version, and reverse-engineer Tracemill to debug such changes. ${SOURCE_ARCHIVE},
beside the page's index.html (in the npm package, in dist/web), has the source of the parts of them
that are used, and of Tracemill. Its docs/dependencies.md says how to link again.`;

/** The parts of the LGPL libraries that are used. */
const LGPL_SOURCES = {
  libdwarf: ["src/lib/libdwarf/dwarf.h", "src/lib/libdwarf/LGPL.txt"],
  libiberty: [
    ...["ansidecl", "demangle", "libiberty", "safe-ctype"].map((name) => `include/${name}.h`),
    "include/COPYING", // Two of those headers, which give no code, are under the GPL.
    ...["COPYING.LIB", "rust-demangle.c", "safe-ctype.c"].map((name) => `libiberty/${name}`),
  ],
};

/** All that `npm run build` and the docs need. */
const OWN_SOURCES = `CMakeLists.txt LICENSE README.md cli cmake core docs package-lock.json
  package.json scripts tests/fixtures tsconfig.api.json tsconfig.base.json tsconfig.json vite.config.ts wasm web
  worker`.split(/\s+/);

/** @param {import("../setup/toolchain.mjs").Toolchain} toolchain */
export async function noticesText({ emscripten }) {
  const sections = [PREFACE, section("Tracemill", ROOT, ["LICENSE"])];
  for (const { source, testOnly } of Object.values(RECIPES)) {
    if (testOnly || source === "emscripten") continue;
    const { version, licence, licenceFiles } = PINS[source];
    const title = `${source} ${version} (${licence})`;
    sections.push(section(title, await setUpSource(source), licenceFiles));
  }
  sections.push(
    section("Emscripten's runtime (MIT)", emscripten, ["LICENSE"]),
    section("musl (MIT)", emscripten, ["system/lib/libc/musl/COPYRIGHT"]),
    section(
      "LLVM's libc++, libc++abi with its demangler, libunwind and compiler-rt (Apache-2.0 WITH LLVM-exception)",
      emscripten,
      ["system/lib/libcxx/LICENSE.TXT"],
    ),
    section("Preact (MIT), in the page", ROOT, ["node_modules/preact/LICENSE"]),
  );
  return `${sections.join(`\n\n${"=".repeat(100)}\n`)}\n`;
}

/**
 * @param {string} title
 * @param {string} folder
 * @param {string[]} files Of a source file, the first comment is taken.
 */
function section(title, folder, files) {
  const texts = files.map((file) => {
    const text = readFileSync(join(folder, file), "utf8");
    return /\.[ch]$/.test(file) ? text.slice(0, text.indexOf("*/") + 2) : text.trimEnd();
  });
  return [title, ...texts].join("\n\n");
}

/** @param {string} path */
export async function writeSourceArchive(path) {
  const libraries = [];
  for (const name of /** @type {const} */ (["libdwarf", "libiberty"])) {
    const folder = basename(await setUpSource(name));
    libraries.push(...LGPL_SOURCES[name].map((part) => `sources/${folder}/${part}`));
  }
  capture("tar", [
    "--numeric-owner",
    "-czf",
    path,
    "-C",
    ROOT,
    ...OWN_SOURCES,
    "-C",
    CACHE,
    ...libraries,
  ]);
}
