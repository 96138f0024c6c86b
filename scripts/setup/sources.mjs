import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesBelow } from "../lib/files.mjs";
import { CACHE } from "../lib/paths.mjs";
import { capture, Failure, say, which } from "../lib/run.mjs";
import { download, verified } from "./download.mjs";
import { PINS } from "./pins.mjs";
import { step } from "./step.mjs";

/** @typedef {import("./pins.mjs").Pin} Pin */

const DEBIAN_SUITE = "trixie";
const DEBIAN_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

/** The folder that holds a library's unpacked source.
 * @param {keyof typeof PINS} name */
export function setUpSource(name) {
  const pin = PINS[name];
  const folder = join(CACHE, "sources", `${name}-${pin.version}`);
  return step(folder, `Getting the source of ${name} ${pin.version}`, async () => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const tarball = `${folder}.tarball`;
    writeFileSync(tarball, (await fromDebian(pin)) ?? (await fromUpstream(pin)));
    capture("tar", ["-xf", tarball, "-C", folder, "--strip-components=1", "--no-same-owner"]);
    rmSync(tarball);
  });
}

/** @param {Pin} pin */
async function fromUpstream({ upstream, debian }) {
  return verified(await download(upstream.url), upstream.sha256 ?? debian.sha256, upstream.url);
}

/** The tarball, or nothing if this is not Debian or Debian no longer has this version.
 * @param {Pin} pin */
async function fromDebian({ debian }) {
  if (!which("apt-get") || !existsSync(DEBIAN_KEYRING)) return undefined;
  const folder = mkdtempSync(join(CACHE, "sources", "download-"));
  try {
    const options = await privateApt();
    capture("apt-get", [...options, "source", "--download-only", debian.name], { cwd: folder });
    const [tarball] = filesBelow(folder, /\.orig\.tar\.\w+$/);
    if (!tarball) throw new Failure(`Debian's ${debian.name} has no original tarball`);
    return verified(readFileSync(join(folder, tarball)), debian.sha256, tarball);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    say(`${error.message}\nTrying the upstream release instead`);
    return undefined;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Options that give apt a list of source packages of its own, leaving the system's untouched. */
async function privateApt() {
  const folder = join(CACHE, "apt", DEBIAN_SUITE);
  const options = [
    `Dir::Etc::SourceList=${folder}/sources.list`,
    "Dir::Etc::SourceParts=/dev/null",
    `Dir::State::Lists=${folder}/lists`,
    `Dir::Cache=${folder}/cache`,
  ].flatMap((option) => ["-o", option]);
  await step(folder, "Getting Debian's list of source packages", () => {
    for (const part of ["lists/partial", "cache"])
      mkdirSync(join(folder, part), { recursive: true });
    const line = `deb-src [signed-by=${DEBIAN_KEYRING}] ${debianMirror()} ${DEBIAN_SUITE} main\n`;
    writeFileSync(join(folder, "sources.list"), line);
    capture("apt-get", [...options, "update", "--error-on=any"]);
  });
  return options;
}

/** The system's main mirror. Asks apt's settings, since a new machine has no package lists yet. */
function debianMirror() {
  const query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"];
  const mirror = capture("apt-get", query)
    .split("\n")
    .map((line) => line.split(" "))
    .find(([uri = "", suite = ""]) => /\/debian\/?$|^mirror/.test(uri) && !suite.includes("-"));
  if (!mirror) throw new Failure("apt has no Debian mirror");
  return mirror[0];
}
