import { Failure, run, say, which } from "../lib/run.mjs";

/** The programs that the browser tests look for on PATH, by the Debian package that brings one. */
const BROWSERS = {
  chromium: ["chromium", "chromium-browser", "google-chrome"],
  "firefox-esr": ["firefox-esr", "firefox"],
};

/** The path of a browser.
 * @param {keyof typeof BROWSERS} name */
export function findBrowser(name) {
  const path = which(...BROWSERS[name]);
  if (!path) throw new Failure(`${name} is not on PATH`);
  return path;
}

/** Installs the browsers that are not on PATH. */
export function setUpBrowsers() {
  const missing = Object.entries(BROWSERS)
    .filter(([, programs]) => !which(...programs))
    .map(([name]) => name);
  if (missing.length === 0) return;
  if (!which("apt-get")) {
    throw new Failure(`The browser tests need ${missing.join(" and ")} on PATH.`);
  }
  say(`Installing ${missing.join(" and ")}`);
  apt("update");
  apt("install", "--yes", "--no-install-recommends", ...missing, "fonts-dejavu-core");
}

/** @param {...string} args */
function apt(...args) {
  if (process.getuid?.() === 0) run("apt-get", args);
  else run("sudo", ["apt-get", ...args]);
}
