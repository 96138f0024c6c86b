// npm test [-- [--quick] [--filter PATTERN] [PATH...]]
// A PATH is tests/core or a folder in it, or a folder or file of tests/node, tests/browser or
// tests/package.
// --filter is GoogleTest's filter, or node:test's pattern of names.
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { configure, ninja } from "./lib/cmake.mjs";
import { filesBelow } from "./lib/files.mjs";
import { ROOT } from "./lib/paths.mjs";
import { buildProduct } from "./lib/product.mjs";
import { Failure, main, run, say } from "./lib/run.mjs";
import { setUpBrowsers } from "./setup/browsers.mjs";
import { setUpPackages } from "./setup/packages.mjs";
import { setUpToolchain } from "./setup/toolchain.mjs";

/** @typedef {import("./setup/toolchain.mjs").Toolchain} Toolchain */

const CORE_TESTS = "tests/core/";
const TEST_FILE = /_test\.cc$|\.test\.mjs$/;

/** The test files that a path names, relative to the checkout.
 * @param {string} path */
function testsAt(path) {
  const full = resolve(ROOT, path);
  const files = statSync(full, { throwIfNoEntry: false })?.isFile()
    ? [full]
    : filesBelow(full, TEST_FILE).map((file) => join(full, file));
  if (files.length === 0) throw new Failure(`There are no tests in ${path}`);
  return files.map((file) => relative(ROOT, file));
}

/**
 * @param {string[]} files
 * @param {string | undefined} filter
 * @param {Toolchain} toolchain
 */
async function testCore(files, filter, toolchain) {
  const names = [...new Set(files.map((file) => dirname(file).slice(CORE_TESTS.length)))];
  const programs = names.map((name) => `${name.replace(/\W/g, "_")}_test`);
  const folder = await configure("native", toolchain);
  say("Compiling the core's tests, with ASan and UBSan");
  ninja(folder, programs, toolchain);
  const env = { UBSAN_OPTIONS: "print_stacktrace=1", GTEST_FILTER: filter, ...toolchain.env };
  const chosen = ["--tests-regex", `^(${names.join("|")})$`, "--no-tests=error"];
  const shown = names.length === 1 ? "--verbose" : "--output-on-failure";
  const args = ["--test-dir", folder, ...chosen, shown, `-j${availableParallelism()}`];
  run(join(toolchain.bin, "ctest"), args, { env });
}

/**
 * @param {string[]} files
 * @param {string | undefined} filter
 * @param {Toolchain} toolchain
 */
function testInNode(files, filter, toolchain) {
  const args = ["--test", "--test-reporter=spec", `--test-concurrency=${availableParallelism()}`];
  if (filter) args.push(`--test-name-pattern=${filter}`);
  // Tests that make binaries, or compare with LLVM's tools, find them here.
  const env = { ...process.env, TRACEMILL_LLVM_BIN: toolchain.bin };
  // No test needs these certificates, and each of the hundreds of Node programs would load them.
  run(process.execPath, [...args, ...files], { env: { ...env, NODE_EXTRA_CA_CERTS: undefined } });
}

await main(async () => {
  const { values, positionals } = parseArgs({
    options: { quick: { type: "boolean", default: false }, filter: { type: "string" } },
    allowPositionals: true,
  });
  const files = (positionals.length > 0 ? positionals : ["tests"]).flatMap(testsAt);
  const core = files.filter((file) => file.startsWith(CORE_TESTS));
  const scripts = files.filter((file) => !file.startsWith(CORE_TESTS));
  const toolchain = await setUpToolchain();
  if (core.length > 0) await testCore(core, values.filter, toolchain);
  if (scripts.length === 0) return;

  const browser = scripts.some((file) => /^tests\/(browser|package)\//.test(file));
  setUpPackages();
  if (browser) setUpBrowsers();
  await buildProduct(toolchain, { quick: values.quick, page: browser || !values.quick });
  // Before npm 11, `npm pack` always builds again, which no other test may see.
  const isOfPackage = (/** @type {string} */ file) => file.startsWith("tests/package/");
  for (const group of [scripts.filter((file) => !isOfPackage(file)), scripts.filter(isOfPackage)]) {
    if (group.length > 0) testInNode(group, values.filter, toolchain);
  }
});
