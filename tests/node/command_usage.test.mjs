// The command line: flags, help, exit codes, and what `info` prints.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { commandReference, REFERENCE } from "../../scripts/lib/command_reference.mjs";
import { convert, fixture, ROOT, tempFolder, tracemill } from "./support/command.mjs";

const TRACE = fixture("art", "app-startup.trace");
const OTHER = fixture("art", "v3-streaming.trace");
const ETM = fixture("etm", "threads-wide-framed.perf.data");
const ETM_SYMBOLS = fixture("etm", "symbols");

/** What a conversion that must succeed writes to standard output. */
function output(args, options) {
  const run = tracemill(["convert", ...args, "-o", "-"], options);
  assert.equal(run.status, 0, run.stderr);
  return run.stdout;
}

function infoOf(...args) {
  return JSON.parse(tracemill(["info", ...args, "--json"]).stdout);
}

test("the overview names every command, and each has help of its own", () => {
  const overview = tracemill(["--help"]).stdout;
  for (const name of ["convert", "info", "top", "dump", "serve", "symbol-store"]) {
    assert.match(overview, new RegExp(`^  tracemill ${name} `, "m"));
    const { status, stdout } = tracemill([name, "--help"]);
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`^Usage: tracemill ${name} `));
  }
});

test("a command's help has only the options that bear on it", () => {
  assert.match(tracemill(["help", "convert"]).stdout, /--split/);
  assert.doesNotMatch(tracemill(["help", "convert"]).stdout, /--rows/);
  assert.match(tracemill(["help", "top"]).stdout, /--rows/);
  assert.match(tracemill(["help", "--help"]).stdout, /^Commands:/m);
  assert.doesNotMatch(tracemill(["help", "top"]).stdout, /--split/);
});

test("--version is the package's", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  assert.equal(tracemill(["--version"]).stdout, `tracemill ${version}\n`);
});

test("the command reference is current (`npm run docs` writes it)", () => {
  assert.equal(readFileSync(REFERENCE, "utf8"), commandReference());
});

test("wrong usage exits with 2, says what to do, and writes nothing", () => {
  const toPprof = ["convert", TRACE, "-o", "x.pprof"];
  const cases = [
    [[], /no command was given/],
    [["conver"], /Did you mean convert\?/],
    [[...toPprof, "--symbol", "x"], /Did you mean --symbols\?/],
    [[...toPprof, "--max-chain-lenght", "3"], /Did you mean --max_chain_length\?/],
    [[...toPprof, "--to", "prof"], /Did you mean pprof\?/],
    [[...toPprof, "--to", "fxt", "--to", "pprof"], /--to is given twice/],
    [[...toPprof, "--max-depth"], /--max-depth needs a value/],
    [[...toPprof, "--max-depth", "deep"], /whole number/],
    [[...toPprof, "--tagroot", "pid"], /Choose from: comm, thread_comm/],
    [[...toPprof, "--exclude-perf=yes"], /takes no value/],
    [[...toPprof, "--old-layout"], /does not apply to pprof/],
    [["convert", TRACE], /there is no output/],
    [["convert", TRACE, "-o", "x.bin"], /Add --to and one of: .*pprof/],
    [["convert", TRACE, "--to", "fxt", "-o", "."], /is a folder/],
    [["convert", "-o", "x.fxt", "--pid", "1", TRACE], /Put it first/],
    [["convert", "-", "--symbols", "-", "-o", "x.fxt"], /only once/],
    [["convert", "-", "--filter-file", "-", "-o", "x.fxt"], /only once/],
    [["serve", "--port", "65536"], /from 0 to 65535/],
    [["symbol-store", ETM_SYMBOLS], /Add -o FOLDER/],
  ];
  const cwd = tempFolder();
  for (const [args, message] of cases) {
    const { status, stdout, stderr } = tracemill(args, { cwd });
    assert.match(stderr, message);
    assert.deepEqual([status, stdout, readdirSync(cwd)], [2, "", []], args.join(" "));
  }
});

test("an input that cannot be converted exits with 1, and is named", () => {
  const cwd = tempFolder({ empty: "", letter: "Dear reader,\n", "folder/file": "" });
  const cases = {
    absent: /cannot read absent: no such file/,
    empty: /empty: .*empty/,
    letter: /letter: /,
    folder: /folder: this is a folder/,
    [join(ETM_SYMBOLS, "threads")]: /this file with --symbols/,
  };
  for (const [input, message] of Object.entries(cases)) {
    const { status, stderr } = tracemill(["convert", input, "-o", "x.fxt"], { cwd });
    assert.match(stderr, message);
    assert.match(stderr, /^tracemill: error: .+\n {2}\S.+\n$/);
    assert.deepEqual([status, existsSync(join(cwd, "x.fxt"))], [1, false]);
  }
});

test("the extension chooses the format, and --to overrules it", () => {
  const cwd = tempFolder();
  const formats = {
    "a.pb.gz": "pprof",
    "a.PPROF": "pprof",
    "a.profile": "pprof",
    "a.fxt": "fxt",
    "a.systrace": "systrace",
    "a.folded": "folded",
  };
  for (const [name, format] of Object.entries(formats)) {
    tracemill(["convert", OTHER, "-o", name], { cwd });
    assert.deepEqual(readFileSync(join(cwd, name)), convert(OTHER, format).bytes, name);
  }
  tracemill(["convert", OTHER, "-o", "a.fxt", "--output", "pprof"], { cwd });
  assert.match(String(gunzipSync(readFileSync(join(cwd, "a.fxt")))), /java\.lang\.Thread\.run/);
});

test("-i takes words, commas and lists, and names the same inputs as positionals do", () => {
  const cwd = tempFolder({
    "with blank.trace": readFileSync(TRACE),
    "a,b": readFileSync(OTHER),
    lines: `\ufeffwith blank.trace\r\n\r\n${OTHER}\r\n`,
    words: `${TRACE} ${OTHER}`,
  });
  const both = output([TRACE, OTHER, "--to", "folded"]);
  assert.notEqual(both, output([TRACE, "--to", "folded"]));
  const spellings = [
    ["-i", TRACE, OTHER],
    ["-i", `${TRACE},${OTHER}`],
    ["--record_file", TRACE, "-i", "a,b"],
    ["-i", "@lines"],
    ["-i", "@words"],
  ];
  for (const args of spellings) assert.equal(output([...args, "--to", "folded"], { cwd }), both);
});

test("the flags of the replaced tools are understood", () => {
  const systrace = output([OTHER, "--to", "systrace"]);
  assert.equal(output(["-t", OTHER]), systrace);
  assert.equal(output(["-b", OTHER, "-j", "8", "--ndk_path", "nowhere"]), systrace);

  const pprof = convert(OTHER, "pprof").path;
  const dumped = tracemill(["dump", pprof]).stdout;
  assert.match(dumped, /java\.lang\.Thread\.run/);
  assert.equal(tracemill(["convert", "--show", pprof]).stdout, dumped);

  const aliases = "binary_cache binary-cache symdir symfs kallsyms vmlinux proguard-mapping-file";
  const found = infoOf(ETM, "--symbols", ETM_SYMBOLS).binaries;
  assert.ok(found.some(({ status }) => status === "found"));
  for (const alias of aliases.split(" ")) {
    assert.deepEqual(infoOf(ETM, `--${alias}`, ETM_SYMBOLS).binaries, found, alias);
  }
});

test("an option of the core reaches it, in either form", () => {
  const roots = output([TRACE, "--to", "folded", "--max-depth", "1"]);
  assert.match(roots, /^java\.lang\.Thread\.run \d+$/m);
  assert.doesNotMatch(roots, /;/);
  assert.equal(output([TRACE, "--to=folded", "--max_depth=1"]), roots);
});

test("info says what a recording holds", () => {
  const { status, stdout } = tracemill(["info", TRACE]);
  assert.equal(status, 0);
  assert.match(stdout, /^ {2}Format +ART method trace$/m);
  assert.match(stdout, /^ {2}Threads +6$/m);
  assert.match(stdout, /^Converts to: pprof, fxt, /m);
  assert.equal(infoOf(TRACE).summaries[0].threadCount, 6);
});

test("info lists binaries by their share: found, missing or of another build", () => {
  const { binaries } = infoOf(ETM, "--symbols", ETM_SYMBOLS);
  const weights = binaries.map(({ weight }) => weight);
  assert.ok(weights[1] > 0);
  assert.deepEqual(
    weights,
    weights.toSorted((a, b) => b - a),
  );

  const library = readFileSync(join(ETM_SYMBOLS, "libdemo.so"));
  const { buildId } = binaries.find(({ path }) => path.endsWith("/libdemo.so"));
  library.write("abcd", library.indexOf(buildId, 0, "hex"), "hex");
  const symbols = [tempFolder({ "libdemo.so": library }), join(ETM_SYMBOLS, "threads")];
  const { stdout } = tracemill(["info", ETM, ...symbols.flatMap((path) => ["--symbols", path])]);
  assert.match(
    stdout,
    /^ +[\d.]+% +found +\S+\/threads\n +from \S+\/symbols\/threads\n +has names/m,
  );
  assert.match(
    stdout,
    new RegExp(`wrong build ID +\\S+/libdemo.so\n.*${buildId}\n.*abcd${buildId.slice(4)}\n`),
  );
  assert.match(tracemill(["info", ETM]).stdout, /% +missing +\S+\/threads\n/);
});
