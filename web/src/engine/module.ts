import moduleUrl from "../../../build/wasm/tracemill.wasm?url";
import { ProblemError } from "./problem.js";

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(moduleUrl);
  if (!response.ok) throw new Error(`status ${response.status}`);
  // Only with the right type does the browser compile while it downloads, and keep the code.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** Compiled once, and shared by all workers, so that each gains by what the others optimized. */
export function compiledModule(): Promise<WebAssembly.Module> {
  compiled ??= compile().catch((error: unknown) => {
    compiled = undefined;
    throw new ProblemError({
      kind: "fault",
      message: `the converter could not be loaded (${String(error)})`,
      remedy: "Check the connection. It needs Chrome 111, Firefox 115, Safari 16.4 or later.",
    });
  });
  return compiled;
}
