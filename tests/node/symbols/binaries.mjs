// Builds binaries with the toolchain's LLVM, and asks LLVM and Tracemill about them.
import { execFileSync } from "node:child_process";
import { basename, join, normalize } from "node:path";
import { convert, fixture, tempFolder } from "../support/command.mjs";
import { perfData } from "../support/made_perf.mjs";
import { pprofLocations } from "../support/pprof_locations.mjs";

export const SOURCES = fixture("symbols", "src");
export const TARGETS = {
  x86_64: "x86_64-linux-gnu",
  i386: "i386-linux-gnu",
  aarch64: "aarch64-linux-gnu",
  arm: "armv7a-linux-gnueabihf",
};
const PAGE = 4096n;

/** Runs one of the toolchain's programs, and returns what it prints. */
export function llvm(program, args, options = {}) {
  const settings = { encoding: "utf8", maxBuffer: 1 << 28, ...options };
  return execFileSync(join(process.env.TRACEMILL_LLVM_BIN, program), args.flat(), settings);
}

/** Compiles and links one file of the fixtures' sources, with no library. */
export function build(source, cpu, flags, output = join(tempFolder(), "libmade.so")) {
  const common = `--no-default-config --target=${TARGETS[cpu]} -O2 -nostdlib -fuse-ld=lld
    -Wl,--build-id=sha1 -fdebug-compilation-dir=/src -fno-stack-protector`;
  llvm("clang", [`${common} ${flags}`.trim().split(/\s+/), source, "-o", output], { cwd: SOURCES });
  return output;
}

export const LIBRARY = "-shared -fPIC -ffunction-sections -Wl,--gc-sections,-z,max-page-size=4096";

export function buildIdOf(path) {
  return /Build ID: (\w+)/.exec(llvm("llvm-readelf", ["-n", path]))?.[1];
}

/** The functions, as `{start, size, name}` in order of address. */
export function functionsOf(path) {
  // A weak thread-local variable has a function's letter, and an offset for its address.
  const lines = llvm("llvm-nm", ["-n", "--format=sysv", "--defined-only", path]).matchAll(
    /^([^@|\n]+?)(?:@[^|]*)? *\|(\w+)\| +[tTW] +\|(?! *TLS)[^|]*\|(\w+)\|/gm,
  );
  return [...lines]
    .map(([, name, start, size]) => ({
      start: BigInt(`0x${start}`),
      size: BigInt(`0x${size}`),
      name,
    }))
    .filter(({ size }) => size > 0);
}

export function everyAddressOf(functions) {
  return functions.flatMap(({ start, size }) =>
    Array.from({ length: Number(size) }, (_, at) => start + BigInt(at)),
  );
}

/** How a loader maps the binary's code, when its addresses are moved by `bias`. */
export function mapOf(path, bias = 0n) {
  const segment = /LOAD +(\w+) (\w+) \w+ \w+ (\w+) R E/.exec(llvm("llvm-readelf", ["-l", path]));
  const [offset, address, size] = segment.slice(1).map(BigInt);
  const slack = address % PAGE;
  return {
    start: bias + address - slack,
    size: ((slack + size + PAGE - 1n) / PAGE) * PAGE,
    offset: offset - slack,
    path: `/device/${basename(path)}`,
    buildId: buildIdOf(path),
  };
}

/** llvm-symbolizer's inline chain for each address. */
export function llvmChains(path, addresses, flags = []) {
  const input = addresses.map((address) => `0x${address.toString(16)}\n`).join("");
  const args = ["--obj", path, "--no-demangle", "--no-debuginfod", "--output-style=JSON", flags];
  const lines = llvm("llvm-symbolizer", args, { input }).trim().split("\n");
  return lines.map((line) =>
    JSON.parse(line).Symbol.map((frame) => ({
      name: frame.FunctionName.split("@")[0],
      file: normalize(frame.FileName),
      line: frame.Line,
      startLine: frame.StartLine,
    })),
  );
}

/** Tracemill's inline chain for a sample at each run-time address, and its warnings. */
export function ourChains(maps, addresses, symbols, arch) {
  const recording = perfData({ maps, samples: addresses.map((address) => [address]), arch });
  const flags = symbols.flatMap((path) => ["--symbols", path]);
  const { bytes, stderr } = convert(join(tempFolder({ recording }), "recording"), "pprof", flags);
  const locations = pprofLocations(bytes);
  const chains = addresses.map((address) =>
    locations.get(address).map((frame) => ({ ...frame, file: normalize(frame.file) })),
  );
  return { chains, stderr };
}
