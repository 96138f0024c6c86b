import assert from "node:assert/strict";
import { test } from "node:test";
import { tracemill } from "../node/support/command.mjs";
import { callPacket, methodPacket, packetTrace, threadPacket } from "../node/support/made_art.mjs";
import { perfData } from "../node/support/made_perf.mjs";
import { allowMishaps, planMishap } from "./support/mishaps.mjs";
import {
  ART,
  ETM,
  fileOf,
  longTrace,
  SAMPLES,
  smallTrace,
  wideTrace,
} from "./support/recordings.mjs";
import { eventually, useChromium } from "./support/visit.mjs";

const visit = useChromium();

/** Waits until the chart's rows have these labels, from left to right. */
function assertChart(tab, expected) {
  return eventually(async () => {
    const rows = new Map();
    for (const { text, y } of (await tab.drawn()).sort((a, b) => a.y - b.y || a.x - b.x)) {
      rows.set(y, [...(rows.get(y) ?? []), text.replace("app.Job.", "")]);
    }
    assert.deepEqual(
      [...rows.values()].map((row) => row.join(" ")),
      expected,
    );
  });
}

function assertRows(tab, table, column, expected) {
  return eventually(async () => {
    const cells = (await tab.rows(table)).map((row) => row[column].replace("app.Job.", ""));
    assert.deepEqual(cells, expected);
  });
}

const HEADING = "main (7) 3 levels";

test("the flame graph is heaviest first, zooms, inverts and starts from a function", async (t) => {
  const tab = await visit(t);
  const { keyboard, mouse } = tab.page;
  await tab.open(smallTrace());
  await assertChart(tab, ["main", "load draw", "parse parse"]);
  await tab.sees(await tab.hover("app.Job.load"), /Job\.javaTotal50\.0 µs45\.5%Self30\.0 µs27\.3%/);

  const draw = await tab.box("app.Job.draw");
  await mouse.dblclick(draw.x, draw.y);
  await assertChart(tab, ["main", "draw", "parse"]);
  await keyboard.press("a");
  await assertChart(tab, ["main", "load draw", "parse"]);
  await keyboard.press("Escape");
  await assertChart(tab, ["main", "load draw", "parse parse"]);

  await tab.button("Focus").click();
  await assertChart(tab, ["draw", "parse"]);
  await tab.button("Clear the focus").click();
  await tab.button("Inverted").click();
  await assertChart(tab, ["load main parse draw", "main load draw main", "main main"]);
});

test("search counts its matches, and the measure and thread can be chosen", async (t) => {
  const tab = await visit(t);
  await tab.open(smallTrace());
  await tab.page.keyboard.press("Control+f");
  await tab.page.keyboard.type("PARS");
  await tab.sees(tab.page.getByLabel("Matches"), /^1 match, 27\.3%$/);
  await tab.page.getByLabel("Measure").selectOption("calls");
  await tab.sees(tab.page.getByLabel("Matches"), /^1 match, 50\.0%$/);

  await tab.drop(ART.input);
  await tab.page.getByLabel("Thread", { exact: true }).selectOption({ index: 2 });
  const chosen = await tab.page.locator("[aria-label=Thread] :checked").textContent();
  const args = ["--measure", "calls", "--tid", /\((\d+)\), /.exec(chosen)[1]];
  const [, calls] = /: (\d+) in all/.exec(tracemill(["top", ART.input, ...args]).stdout);
  await tab.sees(".status-bar", new RegExp(`^calls ${Number(calls).toLocaleString("en")}$`));
});

test("the timeline folds, finds the next match, and its range filters the other views", async (t) => {
  const tab = await visit(t);
  const { keyboard, mouse } = tab.page;
  await tab.open(smallTrace());
  await keyboard.press("2");
  await assertChart(tab, [HEADING, "main", "load draw", "parse parse parse"]);
  await tab.sees(await tab.hover("app.Job.draw"), /Duration30\.0 µsStart70 µs/);
  const heading = await tab.box("main (7)");
  await mouse.click(heading.x, heading.y);
  await assertChart(tab, [HEADING]);
  await tab.button("Unfold all threads").click();
  await tab.box("app.Job.main");

  const ruler = await tab.page.locator(".ruler canvas").boundingBox();
  await mouse.move(ruler.x + (ruler.width * 65) / 110, ruler.y + 9);
  await mouse.down();
  await mouse.move(ruler.x + (ruler.width * 105) / 110, ruler.y + 9);
  await mouse.up();
  await keyboard.press("1");
  await assertChart(tab, ["main", "draw", "parse"]);
  await tab.button("Clear the range").click();
  await assertChart(tab, ["main", "load draw", "parse parse"]);

  await keyboard.press("2");
  await tab.page.getByRole("searchbox").fill("parse");
  await tab.box(HEADING.slice(0, 8));
  await keyboard.press("Shift+Enter");
  await assertChart(tab, [HEADING, "main", "draw", "parse"]);
});

for (const [source, method, mishap] of [
  ["the browser's storage", "readDetail", "gone"],
  ["the recording, if the disk is full", "analyze", "smallDisk"],
]) {
  test(`a timeline too long to hold gets its detail from ${source}`, async (t) => {
    const tab = await visit(t, { fragment: "#v=1&view=timeline", script: allowMishaps });
    await planMishap(tab, method, mishap);
    await tab.open(longTrace(2_200_000));
    const zoom = async (presses) => {
      for (let count = 0; count < presses; count++) await tab.page.keyboard.press("w");
    };
    await zoom(42);
    await tab.sees(await tab.hover(/tick$/), /Duration10\.0 µs.*Total, all calls22\.0 s50\.0%/);
    await zoom(34);
    await eventually(async () => assert.ok((await tab.texts(".ruler canvas")).includes("+1 ns")));
  });
}

test("the table sorts, and a row shows its callers and callees", async (t) => {
  const tab = await visit(t);
  await tab.open(smallTrace());
  await tab.page.keyboard.press("3");
  await assertRows(tab, "Functions", 2, ["main", "load", "parse", "draw"]);
  await assertRows(tab, "Functions", 1, [
    "110 µs 100%",
    "50.0 µs 45.5%",
    "30.0 µs 27.3%",
    "30.0 µs 27.3%",
  ]);
  await tab.button("Function").click();
  await assertRows(tab, "Functions", 2, ["draw", "load", "main", "parse"]);
  await tab.page.getByRole("row", { name: /pars/ }).click();
  await assertRows(tab, "Callers", 0, ["20.0 µs 18.2%", "10.0 µs 9.1%"]);
  await tab.button(/Job\.load/).click();
  await assertRows(tab, "Callers", 1, ["main"]);
  await assertRows(tab, "Callees", 1, ["parse"]);
});

test("the table has the rows of `tracemill top`, to the last of thousands", async (t) => {
  const tab = await visit(t, { fragment: "#v=1&view=functions" });
  const input = wideTrace(3000);
  const lines = tracemill(["top", input, "--rows", "0"]).stdout.trim().split("\n").slice(2);
  const names = lines.map((line) => line.split(" ").at(-1));
  const shown = async () => (await tab.rows()).map((row) => row[2]);
  await tab.drop(input);
  await eventually(async () => assert.deepEqual((await shown()).slice(0, 30), names.slice(0, 30)));
  await tab.page.getByRole("grid").press("End");
  await eventually(async () => assert.deepEqual((await shown()).slice(-30), names.slice(-30)));
  assert.ok((await shown()).length < 200);
});

test("inlined calls are marked, and a tooltip has the binary and the line", async (t) => {
  const tab = await visit(t, { deviceScaleFactor: 2 });
  await tab.open(SAMPLES.input, SAMPLES.symbols);
  const inlined = (await tab.drawn()).find(({ font }) => font.includes("italic"));
  await tab.page.mouse.move(inlined.x, inlined.y);
  await tab.sees(".tooltip", /inlined.*lantern.*lantern\.cc:\d+Total/);
  const canvas = tab.page.locator(".chart canvas");
  assert.equal(await canvas.evaluate(({ width, clientWidth }) => width / clientWidth), 2);
});

test("a label gives up its parameters, then its qualifiers, then its middle", async (t) => {
  const tab = await visit(t);
  const name =
    "gallery::detail::decoding::Decoder::ReadEverySingleRow(std::span<std::byte const>, int)";
  const trace = `# tracer: nop\n${[
    `1.000000: tracing_mark_write: B|7|${name}`,
    "2.000000: tracing_mark_write: E|7",
  ]
    .map((event) => `app-7 (7) [000] .... ${event}\n`)
    .join("")}`;
  await tab.open(fileOf("trace.txt", trace));
  for (const [width, label] of [
    [900, name],
    [440, "gallery::detail::decoding::Decoder::ReadEverySingleRow"],
    [260, /^g.*….*::ReadEverySingleRow$/],
    [160, "ReadEverySingleRow"],
    [100, /^Read.*….*ow$/],
  ]) {
    await tab.page.$eval(
      ".chart canvas",
      ({ style }, px) => style.setProperty("width", px),
      `${width}px`,
    );
    await tab.box(label);
  }
});

test("branch data has its hottest functions and ranges", async (t) => {
  const tab = await visit(t);
  await tab.open(ETM.input, ETM.symbols);
  await tab.page.keyboard.press("4");
  await tab.page.getByRole("searchbox").fill("lib_sort");
  await assertRows(tab, "Hottest functions", 1, ["lib_sort"]);
  await tab.sees(tab.page.getByLabel("Matches"), /^1 match$/);
  await tab.sees(".hot-binary h2", /libdemo\.so/);
  await tab.sees('[aria-label="Hottest ranges"] tbody', /[0-9a-f]+–[0-9a-f]+/);
});

const MARKUP = "<img src=x onerror=alert(1)>";

async function assertInert({ page, server }) {
  assert.equal(await page.locator("img[src=x]").count(), 0);
  assert.ok(!server.requests.some(({ url }) => url.endsWith("/x")));
}

test("a name that is markup stays text in every view and in the SVG", async (t) => {
  const tab = await visit(t);
  const packets = [
    threadPacket(7, MARKUP),
    methodPacket(`A\x01\t${MARKUP}\t()V\t${MARKUP}\n`),
    callPacket(7),
  ];
  await tab.open(fileOf(MARKUP, packetTrace(packets)));
  const name = `A\ufffd.${MARKUP}`;
  await tab.sees(await tab.hover(name), /<img src=x/);
  await assertInert(tab);

  const { bytes } = await tab.saveBy(tab.button("Save as SVG"));
  const elements = await tab.page.evaluate((svg) => {
    const all = [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("*")];
    return all.map(({ tagName, textContent }) => (tagName === "text" ? textContent : tagName));
  }, String(bytes));
  assert.deepEqual(elements, ["svg", "rect", "g", "g", "title", "rect", name]);

  await tab.showTab("Timeline");
  await tab.box(`${MARKUP} (7)`);
  await tab.box(name);
  await tab.showTab("Summary");
  await tab.showTab("Functions");
  await tab.page.getByRole("row").last().click();
  await tab.sees(".picked", /<img src=x/);
  await assertRows(tab, "Functions", 2, [name]);
  await assertInert(tab);
});

test("a binary's path that is markup stays text", async (t) => {
  const tab = await visit(t);
  const maps = [{ start: 0x1000, size: 0x1000, path: `/lib/${MARKUP}` }];
  await tab.open(fileOf("perf.data", perfData({ maps, samples: [[0x1010], [0x1020]] })));
  await tab.showTab("Symbols");
  await tab.sees(".binary-report", /<img src=x.*Missing/);
  await assertInert(tab);
});
