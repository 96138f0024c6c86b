// Bundles the command and the APIs into dist/. The page has web/vite.config.ts.
import { defineConfig, type EnvironmentOptions, type Plugin } from "vite";

function bundle(input: string, entryFileNames: string, format: "cjs" | "es"): EnvironmentOptions {
  return {
    consumer: "server",
    build: {
      target: "node20",
      emptyOutDir: false,
      rolldownOptions: { input, output: { entryFileNames, format, codeSplitting: false } },
    },
  };
}

/** The mark that keeps this build off the module's address would keep a user's build off it too. */
const unmarkAddress: Plugin = {
  name: "unmark-address",
  renderChunk: (code) => code.replace(/\/\* @vite-ignore \*\/\s*/, ""),
};

const environments = {
  // Node starts a CommonJS program sooner than a module.
  command: bundle("cli/main.ts", "cli.js", "cjs"),
  node: bundle("worker/node/index.ts", "node.mjs", "es"),
  browser: bundle("worker/api/browser.ts", "browser.mjs", "es"),
};

export default defineConfig({
  plugins: [unmarkAddress],
  environments,
  builder: {
    async buildApp(builder) {
      const own = Object.values(builder.environments).filter(({ name }) => name in environments);
      await Promise.all(own.map((environment) => builder.build(environment)));
    },
  },
});
