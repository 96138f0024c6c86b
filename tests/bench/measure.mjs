// Times whole processes.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function isInstalled(program) {
  return process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/**
 * The median `wall` and `cpu` seconds, and the highest `peak` bytes, of a command. Its standard
 * output goes to `printed`. `output` is removed before each run, so that none pays to free it.
 */
export function measure(command, { runs, output, printed = `${output}.printed` }) {
  const all = Array.from({ length: runs }, () => {
    for (const file of [output, printed]) rmSync(file, { force: true });
    const run = spawnSync("python3", [beside("measure.py"), printed, ...command], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    if (run.status !== 0) throw new Error(`${command.join(" ")} failed:\n${run.stderr}`);
    return JSON.parse(run.stdout);
  });
  return {
    wall: median(all.map(({ wall }) => wall)),
    cpu: median(all.map(({ cpu }) => cpu)),
    peak: Math.max(...all.map(({ peak }) => peak)),
  };
}

/** The command of a Node that only reads `input` and writes as many bytes as a job did. */
export function merelyCopy(input, output, size) {
  return [process.execPath, beside("copy.mjs"), input, output, String(size)];
}
