// npm run format [-- PATH...]
import { join } from "node:path";
import { isCpp, projectFiles } from "./lib/checkout.mjs";
import { main, run } from "./lib/run.mjs";
import { packageProgram, setUpPackages } from "./setup/packages.mjs";
import { setUpToolchain } from "./setup/toolchain.mjs";

await main(async () => {
  const paths = process.argv.slice(2);
  const cpp = projectFiles(paths).filter(isCpp);
  if (cpp.length > 0) run(join((await setUpToolchain()).bin, "clang-format"), ["-i", ...cpp]);
  setUpPackages();
  const biome = ["check", "--write", "--linter-enabled=false", "--no-errors-on-unmatched"];
  run(packageProgram("biome"), [...biome, ...paths]);
});
