// npm run build [-- --quick [--page]]
// --quick links in seconds, keeps function names for profiling, and skips the page.
import { parseArgs } from "node:util";
import { buildProduct } from "./lib/product.mjs";
import { main } from "./lib/run.mjs";
import { setUpPackages } from "./setup/packages.mjs";
import { setUpToolchain } from "./setup/toolchain.mjs";

await main(async () => {
  const { values } = parseArgs({
    options: { quick: { type: "boolean" }, page: { type: "boolean" } },
  });
  const quick = values.quick ?? false;
  setUpPackages();
  await buildProduct(await setUpToolchain(), { quick, page: values.page ?? !quick });
});
