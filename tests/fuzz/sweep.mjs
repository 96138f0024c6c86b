// node sweep.mjs FOLDER [SEED]: cuts each fixture of tests/fixtures/FOLDER at 200 places, flips 200
// of its bytes, and converts each copy through the wasm build. It prints what went wrong as JSON.
// It names each run on standard error first, so that the last line tells which one hung.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { runnerImport } from "vite";
import { fixture, ROOT } from "../node/support/command.mjs";
import { recordingThatUses } from "./symbol_probe.mjs";

const { convert } = (await runnerImport(join(ROOT, "tests/fuzz/shared_engine.ts"))).module;
const inspect = (request) => convert({ ...request, format: "summary" });

const PLACES = 200;
const [folder, seed = "1"] = process.argv.slice(2);
const faults = [];
const swept = [];

/** Runs to a result or a refusal. Anything else is a fault, and gives neither. */
async function attempt(label, request) {
  writeSync(2, `${label}, to ${request.format}\n`);
  let size = 0;
  const output = { write: (chunk) => (size += chunk.length) };
  try {
    const { diagnostics } = await convert({ ...request, output });
    const warnings = diagnostics.filter(({ severity }) => severity === "warning");
    return { size, warnings: warnings.map(({ message }) => message).join("\n") };
  } catch (error) {
    if (["input", "empty"].includes(error.kind) && error.remedy) return { isRefused: true };
    faults.push(`${label}, to ${request.format}: ${error.message}`);
    return {};
  }
}

function* damaged({ name, bytes }) {
  const random = (...key) =>
    createHash("md5")
      .update(`${[seed, name, key]}`)
      .digest()
      .readUint32LE();
  const count = Math.min(PLACES, bytes.length);
  // One place in each two-hundredth, so that every part of the file gets its share.
  const place = (index, kind) =>
    Math.floor((bytes.length * (index + random(index, kind) / 2 ** 32)) / count);
  for (let index = 0; index < count; index++) {
    const cut = place(index, "cut");
    yield { index, cut, label: `${name} cut at ${cut}`, name, bytes: bytes.subarray(0, cut) };
    // Half of the flips are in the first 512 bytes, where the sizes and counts of all the rest are.
    const at = index % 2 ? place(index, "flip") : random(index) % Math.min(bytes.length, 512);
    const mask = 1 + (random(index, "mask") % 255);
    const flipped = Uint8Array.from(bytes);
    flipped[at] ^= mask;
    yield { index, label: `${name} with byte ${at} ^ ${mask}`, name, bytes: flipped };
  }
}

async function sweepRecording({ file, symbols, formats }) {
  const run = (label, copy, format) => attempt(label, { inputs: [copy], symbols, format });
  const whole = {};
  for (const format of formats) whole[format] = await run(file.name, file, format);
  const hidesCut = (result, format) =>
    result.size !== undefined &&
    result.size !== whole[format].size &&
    result.warnings === whole[format].warnings;

  for (const copy of damaged(file)) {
    const format = formats[copy.index % formats.length];
    const result = await run(copy.label, copy, format);
    if (copy.cut === undefined || !hidesCut(result, format)) continue;
    // A format with no end mark cannot tell a cut between two records, but must tell one inside.
    const inside = copy.cut + 2 + file.bytes.subarray(copy.cut).findIndex((byte) => byte !== 32);
    const longer = { name: file.name, bytes: file.bytes.subarray(0, inside) };
    if (hidesCut(await run(`${file.name} cut at ${inside}`, longer, format), format)) {
      faults.push(`${copy.label}, to ${format}: there is no warning`);
    }
  }
}

async function sweepSymbols(file, recordings) {
  const made = { file: recordingThatUses(file), symbols: [file], formats: ["pprof"] };
  const users = [made, ...recordings.filter(({ symbols }) => symbols.includes(file)).slice(0, 1)];
  for (const copy of damaged(file)) {
    const user = users[copy.index % users.length];
    const symbols = user.symbols.map((given) => (given === file ? copy : given));
    const format = user.formats[(copy.index >> 1) % user.formats.length];
    const { isRefused } = await attempt(copy.label, { inputs: [user.file], symbols, format });
    // Branch data can give nothing without its binary. The made recording needs no symbols.
    if (isRefused && user === made) faults.push(`${copy.label}: it cost more than itself`);
  }
}

async function holdsSymbols(file) {
  const { diagnostics } = await inspect({ inputs: [recordingThatUses(file)], symbols: [file] });
  return !diagnostics.some(({ id }) => id === "not-symbols");
}

async function asRecording(file, symbolFiles) {
  try {
    const { binaries, outputs } = await inspect({ inputs: [file], symbols: symbolFiles });
    const isUsed = ({ name }) => binaries.some(({ foundAt }) => foundAt.includes(name));
    return [{ file, symbols: symbolFiles.filter(isUsed), formats: outputs }];
  } catch (error) {
    if (error.kind === "input") return [];
    throw error;
  }
}

const files = readdirSync(fixture(folder), { recursive: true })
  .map((name) => join(folder, name))
  .filter((name) => statSync(fixture(name)).isFile())
  .sort()
  .map((name) => ({ name, bytes: readFileSync(fixture(name)) }));
const symbolFiles = [];
for (const file of files) if (await holdsSymbols(file)) symbolFiles.push(file);
const recordings = [];
for (const file of files) recordings.push(...(await asRecording(file, symbolFiles)));

for (const recording of recordings) {
  await sweepRecording(recording);
  swept.push(recording.file.name);
}
for (const file of symbolFiles) {
  await sweepSymbols(file, recordings);
  swept.push(file.name);
}
console.log(JSON.stringify({ swept, faults }, null, 1));
