// Bundles the command and the API into dist/. The page has web/vite.config.ts.
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

const emitModule: Plugin = {
  name: "emit-module",
  generateBundle() {
    const source = readFileSync("build/wasm/tracemill.wasm");
    this.emitFile({ type: "asset", fileName: "tracemill.wasm", source });
  },
};

export default defineConfig({
  plugins: [emitModule],
  build: {
    ssr: true,
    target: "node20",
    emptyOutDir: false,
    rolldownOptions: {
      input: { cli: "cli/main.ts", node: "worker/node/index.ts" },
      output: { chunkFileNames: "[name].js" },
    },
  },
});
