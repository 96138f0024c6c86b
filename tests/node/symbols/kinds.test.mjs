// Each kind of symbol file names the frames of a recording as an independent tool names them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, tempFolder } from "../support/command.mjs";
import { zipOf } from "../support/made_archives.mjs";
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

const BIAS = 0x7000_0000n;
const moved = (addresses, distance) => addresses.map((address) => address + distance);
const realNames = (chains) => chains.map((chain) => chain.at(-1)?.name);
const nameEach = (functions) =>
  functions.flatMap(({ name, size }) => Array(Number(size)).fill(name));
const withoutAliases = (functions) => functions.filter(({ name }) => name !== "__mill_rest");

function expectFunctions(functions, { maps, distance, symbols, arch }) {
  const { chains } = ourChains(maps, moved(everyAddressOf(functions), distance), symbols, arch);
  assert.ok(functions.length > 1);
  assert.deepEqual(realNames(chains), nameEach(functions));
  return chains;
}

test(".gnu_debugdata names the functions that are not exported", () => {
  const whole = fixture("symbols", "libmill-x86_64.so");
  const symbols = [fixture("symbols", "mini")];
  expectFunctions(withoutAliases(functionsOf(whole)), {
    maps: [mapOf(whole, BIAS)],
    distance: BIAS,
    symbols,
  });
});

const STUBS = [
  ["x86_64", ""],
  ["x86_64", "-fcf-protection -Wl,-z,force-ibt"],
  ["aarch64", ""],
  ["aarch64", "-mbranch-protection=standard -Wl,-z,pac-plt"],
  ["arm", ""],
];
for (const [cpu, flags] of STUBS) {
  test(`a PLT stub is named for ${cpu} ${flags}`, () => {
    const library = build("pump.c", cpu, `${LIBRARY} -Wl,--emit-relocs ${flags}`);
    // The code of each call says where the stub is, and its relocation what is called.
    const calls = /\t(?:callq|blx?)\t0x(\w+) .*\n.*R_\w+\s+(\w+)/g;
    const stubs = [...llvm("llvm-objdump", ["-dr", library]).matchAll(calls)];
    const addresses = stubs.map(([, address]) => BigInt(`0x${address}`) + BIAS);
    const { chains } = ourChains([mapOf(library, BIAS)], addresses, [library]);
    assert.ok(new Set(addresses).size > 1);
    assert.deepEqual(
      realNames(chains),
      stubs.map(([, , name]) => `${name}@plt`),
    );
  });
}

const apk = fixture("symbols", "app.apk");
const inApk = fixture("symbols", "libmill-aarch64.so");

test("a library that is mapped from an APK, which was renamed when it was installed", () => {
  const map = mapOf(inApk, BIAS);
  const start = BigInt(readFileSync(apk).indexOf("\x7fELF"));
  const functions = withoutAliases(functionsOf(inApk));
  const setup = { distance: BIAS, symbols: [apk], arch: "aarch64" };
  for (const place of [
    { path: "/data/app/shop-1/base.apk", offset: start + map.offset, buildId: undefined },
    { path: "/data/app/shop-1/base.apk!/lib/arm64-v8a/libmill.so" },
  ]) {
    expectFunctions(functions, { ...setup, maps: [{ ...map, ...place }] });
  }
});

test("a library that is deflated in an archive in an archive", () => {
  const bundle = zipOf("app.aab", zipOf("base/lib/arm64-v8a/libmill.so.dbg", readFileSync(inApk)));
  const symbols = [tempFolder({ bundle })];
  expectFunctions(withoutAliases(functionsOf(inApk)), {
    maps: [mapOf(inApk, BIAS)],
    distance: BIAS,
    symbols,
  });
});

test("DEX methods are those of dexdump, in a file, a VDEX file and an APK", () => {
  const methods = JSON.parse(readFileSync(fixture("symbols", "classes.json"), "utf8")).map(
    ({ name, start, size }) => ({ name, start: BigInt(start), size: BigInt(size) }),
  );
  const dex = readFileSync(fixture("symbols", "classes.dex"));
  const files = {
    "classes.dex": dex,
    "base.vdex": Buffer.concat([Buffer.from("vdex027\0"), Buffer.alloc(32), dex]),
    "app.apk": readFileSync(apk),
  };
  for (const [name, content] of Object.entries(files)) {
    expectFunctions(methods, {
      maps: [{ start: BIAS, size: 0x10000, path: `/data/${name}` }],
      distance: BIAS + BigInt(content.lastIndexOf(dex)),
      symbols: [tempFolder({ [name]: content })],
    });
  }
});

const [LINKED_AT, SLIDE] = [0xffff_8000_1000_0000n, 0x3a20_0000n];

function buildKernel() {
  const flags = `-g -static -Wl,-Ttext=0x${LINKED_AT.toString(16)},--image-base=0x${(LINKED_AT - 0x10000n).toString(16)}
    -Wl,-e,pump_run,--defsym=printk=pump_fill+1000,--defsym=_text=pump_fill,--unresolved-symbols=ignore-all`;
  const vmlinux = build("pump.c", "aarch64", flags, join(tempFolder(), "vmlinux"));
  const start = LINKED_AT + SLIDE;
  const map = { start, size: 0x10000, offset: start, path: "[kernel.kallsyms]_text" };
  return {
    vmlinux,
    map,
    functions: functionsOf(vmlinux).filter(({ name }) => name.startsWith("pump")),
  };
}

test("vmlinux gives names and lines, though the kernel was moved", () => {
  const { vmlinux, map, functions } = buildKernel();
  const maps = [{ ...map, buildId: buildIdOf(vmlinux) }];
  const chains = expectFunctions(functions, {
    maps,
    distance: SLIDE,
    symbols: [vmlinux],
    arch: "aarch64",
  });
  const lines = (chain) => chain.map(({ line }) => line);
  llvmChains(vmlinux, everyAddressOf(functions)).forEach((chain, at) => {
    if (chain[0].line !== 0) assert.deepEqual(lines(chains[at]), lines(chain));
  });
});

test("kallsyms from another boot gives the names that nm gives, if the kernel's length agrees", () => {
  const { vmlinux, map, functions } = buildKernel();
  const size = 0x8010;
  const end = `${(LINKED_AT + BigInt(size)).toString(16)} T _etext\n`;
  const symbols = [tempFolder({ kallsyms: `${llvm("llvm-nm", ["-n", vmlinux])}\n${end}` })];
  const maps = [{ ...map, size }];
  expectFunctions(functions, { maps, distance: SLIDE, symbols, arch: "aarch64" });

  const other = ourChains([map], [functions[0].start + SLIDE], symbols, "aarch64");
  assert.deepEqual(other.chains, [[]]);
  assert.match(other.stderr, /kallsyms was not used, as it is of another kernel/);
});

test("a kernel module gives the names and lines that it has once it is linked", () => {
  const module = fixture("symbols", "pump.ko");
  const linked = join(tempFolder(), "linked");
  const script =
    "SECTIONS { .text 0x10000 : { *(.text) *(.text.unlikely) } .init.text : { *(.init.text) } }";
  const flags = [
    "-e",
    "pump_run",
    "--defsym=printk=0",
    "-T",
    join(tempFolder({ script }), "script"),
  ];
  llvm("ld.lld", [flags, module, "-o", linked]);
  const functions = functionsOf(linked).filter(({ name }) => name.startsWith("pump"));
  const start = 0xffff_8000_0900_0000n;
  const expected = llvmChains(linked, everyAddressOf(functions));
  for (const place of [
    { path: "[pump]" },
    { path: "/lib/modules/other.ko", buildId: buildIdOf(module) },
  ]) {
    const setup = { maps: [{ start, size: 0x4000, ...place }], distance: start - 0x10000n };
    const chains = expectFunctions(functions, { ...setup, symbols: [module], arch: "aarch64" });
    expected.forEach((chain, at) => {
      if (chain[0].line !== 0) assert.deepEqual(chains[at], chain);
    });
  }
});

test("perf-PID.map names generated code, by the last line for an address", () => {
  const start = 0x7f00_0000_1000n;
  const maps = [{ start, size: 0x1000, path: "//anon" }];
  const { chains } = ourChains(maps, moved([0n, 0x50n, 0x60n], start), [
    fixture("symbols", "perf-7.map"),
  ]);
  assert.deepEqual(realNames(chains), ["JS:*parse /app/main.js:10", "Stub:CEntry", undefined]);
});
