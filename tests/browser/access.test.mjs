// The page by keyboard, by assistive technology, and in a narrow window.
import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { ETM, smallTrace } from "./support/recordings.mjs";
import { eventually, useChromium } from "./support/visit.mjs";

const visit = useChromium();

async function assertAccessible({ page }, state) {
  const violations = await page.evaluate(async () => {
    const result = await window.axe.run({ preload: false, resultTypes: ["violations"] });
    return result.violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  });
  assert.deepEqual(violations, [], state);
}

/** Nothing that takes a click sticks out of the window's sides. */
async function assertFits({ page }, state) {
  const outside = await page.$$eval("button, select, input", (controls) =>
    controls
      .filter((control) => control.getBoundingClientRect().right > innerWidth)
      .map(({ outerHTML }) => outerHTML),
  );
  assert.deepEqual(outside, [], state);
}

for (const [colorScheme, width] of [
  ["light", 1400],
  ["dark", 800],
]) {
  test(`axe finds nothing serious in any view or panel: ${colorScheme}, ${width} px`, async (t) => {
    const tab = await visit(t, {
      colorScheme,
      viewport: { width, height: 600 },
      script: axe.source,
    });
    const check = async (state) => {
      await assertAccessible(tab, state);
      await assertFits(tab, state);
    };
    await check("first screen");
    await tab.open(ETM.input, ETM.symbols);
    await tab.button(/Options and command for AutoFDO/).click();
    await check("flame graph and export");
    assert.ok((await tab.page.locator(".chart").boundingBox()).width > 450);

    await tab.showTab("Timeline");
    await tab.showTab("Summary");
    await check("timeline and summary");
    await tab.showTab("Functions");
    await tab.showTab("Symbols");
    await tab.page.locator("tbody tr").first().click();
    await tab.sees("[aria-label=Callers] tbody", /\w/);
    await check("functions and symbols");
    await tab.showTab("Hot code");
    await tab.showTab("Options");
    await tab.sees(".hot-binary", /\w/);
    await check("hot code and options");
    await tab.button("Help").click();
    await check("help");
  });
}

test("the keyboard alone goes from the first screen to a download", async (t) => {
  const tab = await visit(t);
  const { page } = tab;
  const { keyboard } = page;
  const tabTo = async (locator) => {
    await locator.waitFor();
    for (let presses = 0; presses < 60; presses++) {
      if (await locator.evaluate((element) => element === document.activeElement)) return;
      await keyboard.press("Tab");
    }
    assert.fail(`Tab does not reach ${locator}`);
  };

  const chooser = page.waitForEvent("filechooser");
  await tabTo(tab.button("Choose files"));
  await keyboard.press("Enter");
  await (await chooser).setFiles(smallTrace());
  await tabTo(page.getByRole("tab", { name: "Flame graph" }));
  await keyboard.press("ArrowRight");
  await tab.box("main (7)");
  await keyboard.press("w");
  await tabTo(tab.button("Select visible"));
  await keyboard.press("Enter");
  await tab.sees(".status-bar", /81\.5 µs from/);

  await keyboard.press("3");
  await tab.sees("tbody", /parse/);
  await tabTo(page.getByRole("grid"));
  await keyboard.press("End");
  await tab.sees(".picked", /app\.Job/);
  await tab.sees("[aria-label=Callees]", /app\.Job\.draw/);
  await keyboard.press("?");
  await page.getByRole("dialog").waitFor();
  await keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });

  await tabTo(tab.button("Use the dark theme"));
  await keyboard.press("Enter");
  await tabTo(tab.formatButton("pprof"));
  await Promise.all([page.waitForEvent("download"), keyboard.press("Enter")]);
  await page.reload();
  await eventually(async () =>
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark"),
  );
});
