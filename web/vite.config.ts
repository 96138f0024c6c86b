// Bundles the page into dist/web: static files that work under any path.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin, transformWithOxc } from "vite";

const root = fileURLToPath(new URL(".", import.meta.url));
const CODE = /\.(js|css|wasm)$/;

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
    const path = join(root, "offline", "service_worker.ts");
    const { code } = await transformWithOxc(readFileSync(path, "utf8"), path);
    // It is a classic script, which every browser can run as a service worker.
    const source = `const RELEASE = ${JSON.stringify(release)};\n${code.replace("export {};", "")}`;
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
    target: ["chrome111", "firefox115", "safari16.4"],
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
