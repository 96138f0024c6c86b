// npm run lint [-- PATH...]
// Checks format, lint and types, and reports the findings of all before it fails.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isCpp, projectFiles } from "./lib/checkout.mjs";
import { ROOT } from "./lib/paths.mjs";
import { buildProduct } from "./lib/product.mjs";
import { Failure, main, run, say } from "./lib/run.mjs";
import { tidy } from "./lib/tidy.mjs";
import { packageProgram, setUpPackages } from "./setup/packages.mjs";
import { setUpToolchain } from "./setup/toolchain.mjs";

await main(async () => {
  const paths = process.argv.slice(2);
  const files = projectFiles(paths);
  if (files.length === 0) throw new Failure(`There are no files at ${paths.join(" ")}`);
  const cpp = files.filter(isCpp);
  const toolchain = await setUpToolchain();
  setUpPackages();

  /** @type {Record<string, () => unknown>} */
  const checks = {};
  if (cpp.length > 0) {
    const sources = cpp.filter((file) => file.endsWith(".cc"));
    checks["clang-format"] = () =>
      run(join(toolchain.bin, "clang-format"), ["--dry-run", "--Werror", ...cpp]);
    checks["clang-tidy"] = () => tidy(sources, toolchain);
  }
  checks.Biome = () =>
    run(packageProgram("biome"), [
      "ci",
      "--error-on-warnings",
      "--no-errors-on-unmatched",
      ...paths,
    ]);
  if (files.some((file) => /\.(tsx?|mjs)$/.test(file))) {
    checks.TypeScript = async () => {
      // The module's types come out of its link.
      if (!existsSync(join(ROOT, "build/wasm/catalog.d.ts"))) {
        await buildProduct(toolchain, { quick: true, page: false });
      }
      for (const project of projectFiles([]).filter((file) => /(^|\/)tsconfig\.json$/.test(file))) {
        run(packageProgram("tsc"), ["--project", project]);
      }
    };
  }

  const failed = [];
  for (const [name, check] of Object.entries(checks)) {
    say(`Checking with ${name}`);
    try {
      await check();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      console.error(error.message);
      failed.push(name);
    }
  }
  if (failed.length > 0) throw new Failure(`There are findings of ${failed.join(", ")}.`);
});
