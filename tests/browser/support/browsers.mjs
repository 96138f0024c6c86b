import { chromium } from "playwright-core";
import { findBrowser } from "../../../scripts/setup/browsers.mjs";

/** Only so that a hang fails a test instead of stopping the run. */
export const HANG_MS = Number(process.env.TRACEMILL_HANG_MS ?? 120_000);

function launchOptions() {
  return {
    executablePath: findBrowser("chromium"),
    // No name resolves, so nothing can reach beyond the servers that the tests start.
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  };
}

/** Its contexts are private windows, whose storage is in memory. */
export function launchChromium() {
  return chromium.launch(launchOptions());
}

/** A context with a profile on disk, as large files and installation need. */
export function launchChromiumProfile(folder, options = {}) {
  return chromium.launchPersistentContext(folder, { ...launchOptions(), ...options });
}

/** Drops files and folders from the disk on a page, as the desktop does. */
export async function dropPaths(page, paths) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: paths, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 300, y: 20, data });
  }
  await session.detach();
}
