// Makes tests/fixtures/symbols, whose README says what it needs.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { fixture, tempFolder } from "../support/command.mjs";
import { perfData } from "../support/made_perf.mjs";
import { build, functionsOf, LIBRARY, llvm, mapOf, SOURCES } from "./binaries.mjs";
import { steps } from "./emulator.mjs";

function out(name) {
  const path = fixture("symbols", name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

function makeLibraries() {
  const library = build("mill.cc", "x86_64", `${LIBRARY} -gdwarf-5`, out("libmill-x86_64.so"));
  build("mill.cc", "aarch64", `${LIBRARY} -gdwarf-4`, out("libmill-aarch64.so"));
  build("mill.cc", "arm", `${LIBRARY} -gdwarf-4 -mthumb`, out("libmill-arm.so"));
  build("pump.c", "aarch64", "-r -g", out("pump.ko"));

  const debugFile = out("split/libmill.so.debug");
  llvm("llvm-objcopy", ["--only-keep-debug", "--compress-debug-sections=zstd", library, debugFile]);
  llvm("llvm-objcopy", ["--strip-all", library, out("split/libmill.so")]);

  const names = join(tempFolder(), "names");
  llvm("llvm-objcopy", ["--strip-debug", debugFile, names]);
  execFileSync("xz", [names]);
  const section = `--add-section=.gnu_debugdata=${names}.xz`;
  llvm("llvm-objcopy", ["--strip-all", section, library, out("mini/libmill.so")]);

  const twins = [out("dwz/libmill.so"), join(tempFolder(), "twin")];
  for (const twin of twins) build("mill.cc", "x86_64", `${LIBRARY} -gdwarf-4`, twin);
  execFileSync("dwz", ["-m", out("dwz/shared.debug"), "-M", "shared.debug", ...twins]);
}

function makeDex() {
  execFileSync("smali", ["assemble", join(SOURCES, "Cart.smali"), "-o", out("classes.dex")]);
  const listing = execFileSync("dexdump", ["-d", out("classes.dex")], { encoding: "utf8" });
  const method = /insns size +: (\d+) .*\n.*\|\[\w+\] (.*):.*\n(\w+):/g;
  const methods = [...listing.matchAll(method)].map(([, units, name, start]) =>
    JSON.stringify({ name, start: Number.parseInt(start, 16), size: 2 * units }),
  );
  writeFileSync(out("classes.json"), `[\n${methods.join(",\n")}\n]\n`);
}

function makeApk() {
  const [library, padding] = ["lib/arm64-v8a/libmill.so", "assets/padding"];
  const headers = 2 * 30 + library.length + padding.length;
  const dex = readFileSync(out("classes.dex"));
  const members = {
    [padding]: Buffer.alloc(4096 - headers),
    [library]: readFileSync(out("libmill-aarch64.so")),
    "classes.dex": dex,
    "classes2.dex": dex,
  };
  rmSync(out("app.apk"), { force: true });
  execFileSync("zip", ["-0X", out("app.apk"), ...Object.keys(members)], {
    cwd: tempFolder(members),
  });
}

const TABLES = "-fasynchronous-unwind-tables -fomit-frame-pointer";
const NO_TABLES = "-fno-asynchronous-unwind-tables -fno-unwind-tables";
const POINTERS = `${NO_TABLES} -fno-omit-frame-pointer`;

/** Frame pointers do not hold in prologues and leaves, so with them only calls are sampled. */
const WALKS = {
  "x86_64-eh-frame": { cpu: "x86_64", flags: `${TABLES} -DWITH_SIGNAL` },
  "x86_64-pointers": { cpu: "x86_64", flags: POINTERS, atCalls: true },
  "i386-eh-frame": { cpu: "i386", flags: TABLES, arch: "x86_64" },
  "aarch64-signed": { cpu: "aarch64", flags: `${TABLES} -mbranch-protection=pac-ret` },
  "aarch64-pointers": { cpu: "aarch64", flags: POINTERS, atCalls: true },
  "thumb-debug-frame": {
    cpu: "arm",
    flags: `-mthumb ${TABLES} -g1`,
    arch: "armv7l",
    without: ".ARM.exidx",
  },
  "thumb-exidx": {
    cpu: "arm",
    flags: `-mthumb ${TABLES} -DWITH_SIGNAL`,
    arch: "armv7l",
  },
  "thumb-pointers": { cpu: "arm", flags: `-mthumb ${POINTERS}`, arch: "armv7l", atCalls: true },
  "arm-exidx": { cpu: "arm", flags: `-marm ${TABLES}`, arch: "aarch64" },
};

/** Each step of a run with the true stack, root first. To come to a function's start is a call. */
async function follow(cpu, program) {
  const functions = functionsOf(program);
  const names = [];
  const states = [];
  for await (const state of steps(cpu, program)) {
    const { name, start } = functions.findLast((each) => each.start <= state.pc);
    if (state.isSignalled) names.push("restorer", name);
    else if (state.pc === start) names.push(name);
    else if (name !== names.at(-1)) names.pop();
    if (names.at(-1) !== name) throw new Error(`${program}: lost track in ${name}`);
    if (state.pc === start && states.length > 0 && !state.isSignalled) states.at(-1).isCall = true;
    states.push({ ...state, names: names.join(";") });
    if (names.join(";").endsWith("finish;leaf")) return states;
  }
}

async function makeWalk(name, { cpu, flags, arch = cpu, atCalls, without = ".comment" }) {
  const common = "-static -fno-pic -fno-optimize-sibling-calls -Wl,-z,max-page-size=4096";
  const program = join(tempFolder(), name);
  build("walk.c", cpu, `${common} ${flags}`, program);
  llvm("llvm-objcopy", [`--remove-section=${without}`, program, out(`unwind/${name}`)]);
  const states = (await follow(cpu, program)).filter(({ isCall }) => isCall || !atCalls);
  const unwinds = states.map(({ pc, registers, stack }) => ({
    is32Bit: !cpu.endsWith("64"),
    // A 64-bit kernel keeps the pc of a 32-bit program in its own place.
    registers:
      cpu === "arm" && arch === "aarch64"
        ? [...registers.slice(0, 15), ...Array(17).fill(0), pc]
        : registers,
    stack,
  }));
  const samples = states.map(({ pc }) => [pc]);
  const recording = perfData({ maps: [mapOf(program)], samples, arch, unwinds });
  writeFileSync(out(`unwind/${name}.data.gz`), gzipSync(recording));
  const counts = new Map();
  for (const { names } of states) counts.set(names, (counts.get(names) ?? 0) + 1);
  const lines = [...counts].map(([names, count]) => `${names} ${count}\n`);
  writeFileSync(out(`unwind/${name}.folded`), lines.sort().join(""));
}

makeLibraries();
makeDex();
makeApk();
for (const [name, walk] of Object.entries(WALKS)) await makeWalk(name, walk);
