// npm run bench [-- OPTIONS]. docs/performance.md has the options and the method.
import { cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CACHE, ROOT } from "../../scripts/lib/paths.mjs";
import { run } from "../../scripts/lib/run.mjs";
import { tempFolder } from "../node/support/command.mjs";
import { benchCommand } from "./command_bench.mjs";
import { Inputs } from "./inputs.mjs";
import { OUTPUTS, SMALL } from "./jobs.mjs";
import { benchPage } from "./page_bench.mjs";
import { benchHuge, benchMerge, benchTenfold } from "./scale_bench.mjs";
import { misses } from "./table.mjs";

const { values } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    runs: { type: "string", default: "5" },
    seed: { type: "string", default: "1" },
    scale: { type: "boolean", default: false },
    generators: { type: "string", default: join(ROOT, "../shared/tools") },
    inputs: { type: "string", default: join(CACHE, "bench") },
    "no-build": { type: "boolean", default: false },
    "no-page": { type: "boolean", default: false },
    "no-peers": { type: "boolean", default: false },
  },
});
const isChosen = (name) => new RegExp(values.only).test(name);
const inputs = new Inputs({
  folder: resolve(values.inputs, `seed-${values.seed}`),
  generators: resolve(values.generators),
  seed: values.seed,
});
const settings = {
  runs: Number(values.runs),
  output: join(tempFolder(), "output"),
  page: !values["no-page"],
  peers: !values["no-peers"],
};

/** The chosen jobs on the large or the small inputs, with names such as "large art pprof". */
function jobsOn(size) {
  const isLarge = size === "large";
  return Object.entries(SMALL).flatMap(([kind, smallScale]) => {
    const jobs = OUTPUTS[kind]
      .map((format) => ({ name: `${size} ${kind} ${format}`, format, isLarge }))
      .filter(({ name }) => isChosen(name));
    const input = jobs.length > 0 && inputs.get(kind, isLarge ? 1 : smallScale);
    return jobs.map((job) => ({ ...job, input }));
  });
}

if (!values["no-build"]) run(process.execPath, [join(ROOT, "scripts/build.mjs")]);
const machine = `${cpus().length} × ${cpus()[0].model}, ${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
console.log(`${machine}; Node ${process.versions.node}; median of ${settings.runs}`);

if (values.scale) {
  benchTenfold(jobsOn("large"), inputs, settings);
  if (isChosen("huge")) await benchHuge(inputs, settings);
  if (isChosen("merge")) benchMerge(inputs, settings);
} else {
  const jobs = [...jobsOn("large"), ...jobsOn("small")];
  benchCommand(jobs, settings);
  if (settings.page) await benchPage(jobs, settings);
}

console.log(`\nEvery output holds its input's totals. Targets missed: ${misses.length}`);
for (const miss of misses) console.log(`- ${miss}`);
process.exitCode = misses.length > 0 ? 1 : 0;
