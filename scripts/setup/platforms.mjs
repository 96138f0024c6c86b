import { join } from "node:path";

/**
 * A compiler and the flags that libraries, precompiled headers and the project must agree on.
 * @typedef {object} Platform
 * @property {"native" | "wasm"} name
 * @property {string} cc
 * @property {string} cxx
 * @property {string} ar
 * @property {string[]} flags For the project's code and the precompiled headers.
 * @property {string[]} libraryFlags
 * @property {string[]} codecFlags For the libraries that only compress and decompress.
 */

/**
 * @param {Platform["name"]} name
 * @param {import("./toolchain.mjs").Toolchain} toolchain
 * @returns {Platform}
 */
export function platformOf(name, { bin, emscripten }) {
  if (name === "wasm") {
    const common = ["-msimd128", "-fwasm-exceptions", "-DNDEBUG", "-Wno-version-check"];
    return {
      name,
      cc: join(emscripten, "emcc"),
      cxx: join(emscripten, "em++"),
      ar: join(emscripten, "emar"),
      flags: [...common, "-O2"],
      libraryFlags: [...common, "-O3"],
      codecFlags: [...common, "-O3"],
    };
  }
  // Abseil's and protobuf's containers change their layout under ASan, so it covers them too.
  // With libFuzzer's counters in every object, the tests and the fuzzer share one build.
  const sanitizers = "-fsanitize=address,fuzzer-no-link";
  const common = ["-O0", "-gline-tables-only", "-ffunction-sections", sanitizers];
  return {
    name,
    cc: join(bin, "clang"),
    cxx: join(bin, "clang++"),
    ar: join(bin, "llvm-ar"),
    flags: [...common, "-fsanitize=undefined", "-fno-sanitize-recover=all"],
    libraryFlags: common,
    codecFlags: ["-O1"],
  };
}
