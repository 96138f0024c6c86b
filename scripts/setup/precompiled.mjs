import { join } from "node:path";
import { keyOf, writeIfChanged } from "../lib/files.mjs";
import { CACHE } from "../lib/paths.mjs";
import { capture } from "../lib/run.mjs";
import { step } from "./step.mjs";

const COMMON = [
  ...`algorithm array bit charconv compare concepts cstddef cstdint cstdio cstdlib cstring deque
      expected functional limits map memory numeric optional queue span string string_view tuple
      type_traits utility variant vector`.split(/\s+/),
  ...`container/btree_map container/flat_hash_map container/flat_hash_set container/inlined_vector
      strings/ascii strings/numbers strings/str_cat strings/str_format strings/str_join
      strings/str_split strings/strip`
    .split(/\s+/)
    .map((name) => `absl/${name}.h`),
];
const HEADERS = { core: COMMON, tests: [...COMMON, "random", "gmock/gmock.h", "gtest/gtest.h"] };

/**
 * Precompiles the headers that nearly every file includes. It is done in the cache, not by CMake,
 * so that all checkouts use the same bytes and ccache can share their objects.
 * @param {keyof typeof HEADERS} name
 * @param {{name: string, cxx: string, flags: string[]}} platform
 * @param {string[]} includes
 * @param {import("./toolchain.mjs").Toolchain} toolchain
 */
export async function setUpPrecompiledHeader(name, platform, includes, toolchain) {
  const text = HEADERS[name].map((header) => `#include <${header}>\n`).join("");
  const flags = [
    ...platform.flags,
    ...["-std=c++23", "-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"],
    ...includes.map((folder) => `-isystem${folder}`),
  ];
  const key = keyOf(toolchain.key, text, flags);
  const folder = join(CACHE, "headers", platform.name, `${name}-${key}`);
  const [header, result] = [join(folder, "common.h"), join(folder, "common.pch")];
  await step(folder, `Precompiling headers for ${name} (${platform.name})`, () => {
    writeIfChanged(header, text);
    const args = [...flags, "-x", "c++-header", "-c", header, "-o", result];
    capture(platform.cxx, args, { env: toolchain.env });
  });
  return result;
}
