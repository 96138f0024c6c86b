// Bundles the page into dist/web: static files that work under any path.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, defineConfig, type Plugin } from "vite";

const root = fileURLToPath(new URL(".", import.meta.url));
const TARGETS = ["chrome111", "firefox115", "safari16.4"];
const CODE = /\.(js|css|wasm)$/;

/** As a classic script, which every browser can run as a service worker. */
async function bundleServiceWorker(): Promise<string> {
  const entry = join(root, "offline", "service_worker.ts");
  const lib = { entry, formats: ["iife" as const], name: "tracemill" };
  const options = { lib, target: TARGETS, write: false, copyPublicDir: false };
  const [built] = [
    await build({ root, configFile: false, logLevel: "warn", build: options }),
  ].flat();
  if (!built || !("output" in built)) throw new Error("the service worker was not built");
  return built.output[0].code;
}

/** Writes the service worker, with the list of this version's files in it. */
const serviceWorker: Plugin = {
  name: "service-worker",
  enforce: "post",
  async generateBundle(_options, bundle) {
    const outputs = Object.values(bundle);
    const publicFiles = readdirSync(join(root, "public"));
    const hash = createHash("sha256");
    for (const file of outputs) hash.update(file.type === "chunk" ? file.code : file.source);
    for (const file of publicFiles) hash.update(readFileSync(join(root, "public", file)));
    const release = {
      version: hash.digest("hex").slice(0, 16),
      script: outputs.find((file) => file.type === "chunk" && file.isEntry)?.fileName,
      files: [...Object.keys(bundle).filter((name) => CODE.test(name)), ...publicFiles],
    };
    const source = `const RELEASE = ${JSON.stringify(release)};\n${await bundleServiceWorker()}`;
    this.emitFile({ type: "asset", fileName: "service-worker.js", source });
  },
};

export default defineConfig({
  root,
  base: "./",
  plugins: [serviceWorker],
  worker: { format: "es" },
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    target: TARGETS,
    // The page's policy allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    rolldownOptions: {
      output: {
        // Some hosts refuse the examples' own extensions, and Windows a name that ends in a dot.
        assetFileNames: ({ names: [name = ""] }) =>
          `assets/[name]-[hash]${CODE.test(name) ? "[extname]" : ".bin"}`,
      },
    },
  },
});
