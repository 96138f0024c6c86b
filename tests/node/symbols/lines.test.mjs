// Inline chains, files and lines are those of llvm-symbolizer.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, ROOT, tempFolder } from "../support/command.mjs";
import {
  build,
  buildIdOf,
  everyAddressOf,
  functionsOf,
  LIBRARY,
  llvm,
  llvmChains,
  mapOf,
  ourChains,
} from "./binaries.mjs";

const BIAS = 0x4000_0000n;

/** `actual` may have a line where LLVM has none, and another of a function's names. */
function expectSameChains(actual, expected, addresses, functions) {
  const startsOf = (name) =>
    functions.filter((each) => each.name === name).map(({ start }) => start);
  expected.forEach((chain, at) => {
    const ours = structuredClone(actual[at]);
    if (chain[0].line === 0 && ours[0]) Object.assign(ours[0], { file: chain[0].file, line: 0 });
    const [real, our] = [chain.at(-1), ours.at(-1)];
    if (
      our &&
      our.name !== real.name &&
      startsOf(our.name).some((start) => startsOf(real.name).includes(start))
    ) {
      our.name = real.name;
    }
    assert.deepEqual(ours, chain, `at 0x${addresses[at].toString(16)}`);
  });
}

function compare(
  binary,
  { symbols = [binary], reference = binary, pick = everyAddressOf, bias = BIAS } = {},
) {
  const functions = functionsOf(reference);
  const addresses = pick(functions);
  const moved = addresses.map((address) => address + bias);
  const { chains, stderr } = ourChains([mapOf(binary, bias)], moved, symbols);
  expectSameChains(chains, llvmChains(reference, addresses), addresses, functions);
  return { chains, stderr };
}

function compareInlined(binary, options) {
  const { chains, stderr } = compare(binary, options);
  assert.ok(chains.some((chain) => chain.length === 3 && chain[0].file === "/src/mill.h"));
  assert.equal(stderr, "");
}

// It leaves the debug info of dropped code at address 0.
const AS_GNU_LD = "-Wl,-z,dead-reloc-in-nonalloc=.debug_[il]*=0";
const BUILDS = [
  ["x86_64", "-gdwarf-2"],
  ["x86_64", "-gdwarf-3 -fno-function-sections -Wl,-z,noseparate-code,--no-rosegment"],
  ["x86_64", `-gdwarf-4 -fdebug-types-section -gz=zlib ${AS_GNU_LD}`],
  ["x86_64", "-gdwarf-5 -gdwarf64 -fbasic-block-sections=all -Wl,--image-base=0x400000"],
  ["x86_64", "-gdwarf-5 -mllvm -minimize-addr-in-v5=Form"],
  ["aarch64", "-gdwarf-5 -flto -gz=zstd"],
  ["aarch64", "-gdwarf-4 -fdebug-ranges-base-address"],
  ["arm", "-gdwarf-5 -mthumb"],
  ["i386", "-gdwarf-4"],
];
for (const [cpu, flags] of BUILDS) {
  test(`every address of a library for ${cpu} with ${flags}`, () => {
    const library = build("mill.cc", cpu, `${LIBRARY} ${flags}`);
    // LLVM takes the lines of dropped code for real, so it is asked about a build with none.
    const reference = build("mill.cc", cpu, `${LIBRARY} ${flags.replace(AS_GNU_LD, "")}`);
    compareInlined(library, { reference });
  });
}

const whole = fixture("symbols", "libmill-x86_64.so");
const [stripped, debugFile] = ["libmill.so", "libmill.so.debug"].map((name) =>
  fixture("symbols", "split", name),
);

test("a stripped library and its debug file, in either order", () => {
  compareInlined(whole, { symbols: [stripped, debugFile] });
  compareInlined(whole, { symbols: [debugFile, stripped] });
});

test("an address with no line takes the nearest earlier one of its own function", () => {
  const addresses = everyAddressOf(functionsOf(whole));
  const { chains } = compare(whole);
  const places = (chain) => chain.slice(1).map(({ line }) => line);
  const expected = llvmChains(whole, addresses);
  const lacking = [...expected.keys()].filter((at) => expected[at][0].line === 0);
  assert.ok(lacking.length > 0);
  for (const at of lacking) {
    const depth = expected[at].length;
    const earlier = expected
      .slice(0, at)
      .map((chain) => chain.slice(-depth))
      .findLast((chain) => chain[0].line > 0 && `${places(chain)}` === `${places(expected[at])}`);
    assert.deepEqual(chains[at][0], earlier[0]);
  }
});

test("a debug file alone", () => compareInlined(whole, { symbols: [debugFile] }));

test("sections compressed in GNU's old way", { skip: process.platform !== "linux" }, () => {
  const packed = join(tempFolder(), "packed");
  llvm("objcopy", ["--compress-debug-sections=zlib-gnu", whole, packed]);
  assert.match(llvm("llvm-readelf", ["-S", packed]), /\.zdebug_info/);
  compareInlined(whole, { symbols: [packed] });
});

test("debug info that dwz has moved to a shared file", () => {
  const library = fixture("symbols", "dwz", "libmill.so");
  const addresses = everyAddressOf(functionsOf(library)).map((address) => address + BIAS);
  const run = (symbols) => ourChains([mapOf(library, BIAS)], addresses, symbols);
  const { chains, stderr } = run([fixture("symbols", "dwz")]);
  assert.notEqual(buildIdOf(library), buildIdOf(whole));
  assert.deepEqual(chains, ourChains([mapOf(whole, BIAS)], addresses, [whole]).chains);
  assert.equal(stderr, "");
  assert.match(run([library]).stderr, /shared debug file that was not given/);
});

/** Each byte of code is as likely as any other. */
function randomAddresses(functions) {
  let total = 0n;
  const ends = functions.map(({ size }) => {
    total += size;
    return total;
  });
  let state = 1n;
  return Array.from({ length: 1000 }, () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    const byte = (state >> 16n) % total;
    const at = ends.findIndex((end) => end > byte);
    return functions[at].start + functions[at].size - (ends[at] - byte);
  });
}

const LARGE = {
  "the native tests of symbols (Clang, sanitized)": join(ROOT, "build", "native", "symbols_test"),
  "the toolchain's libstdc++ (GCC, optimized)": join(
    process.env.TRACEMILL_LLVM_BIN,
    "../lib/libstdc++.so.6",
  ),
};
for (const [name, path] of Object.entries(LARGE)) {
  const skip =
    process.platform !== "linux" ? "it is no ELF file" : !existsSync(path) && "it is not built";
  test(`1,000 random addresses of ${name}`, { skip }, () => {
    const { chains } = compare(path, { pick: randomAddresses });
    assert.ok(chains.filter(([{ line }]) => line > 0).length > 500);
    assert.ok(chains.some((chain) => chain.length > 1));
  });
}
