import assert from "node:assert/strict";
import { parse } from "csv-parse/sync";
import { openAppAt, testClock } from "../support/app.ts";
import { awayFromWindowEnd } from "../support/instances.ts";
import { scratch, startServer } from "../support/process.ts";
import { addressOf, BAFY, cidOf, QM, times } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { assertUsable, launch } from "./browser.ts";

const DAY = 86_400_000;
const figures = (page) => page.locator(".figure").allTextContents();
const listed = (page, category) =>
  page.locator(`[data-category="${category}"] li`).evaluateAll((rows) =>
    rows.map((row) => [row.children[0].textContent, row.children[1].textContent])
  );

test("the dashboard of a CID in Chromium", async (t) => {
  using folder = scratch();
  await awayFromWindowEnd(DAY, 90_000);
  const dayAgo = (age) => new Date(Date.now() - age * DAY).toISOString().slice(0, 10);
  {
    const clock = testClock();
    await using app = await openAppAt(`${folder.path}/kv.db`, {}, { clock });
    for (
      const [age, views, ref] of [[20, 8, "https://old.com/"], [9, 2, "https://old.com/"], [3, 5, "https://a.com/"], [
        0,
        1,
        "",
      ]]
    ) {
      clock.set(dayAgo(age));
      await Promise.all(times(views, (index) => app.ping(BAFY, { ref, from: addressOf(index % 2) })));
    }
  }
  await using server = await startServer({ KV_PATH: `${folder.path}/kv.db` });
  await using browser = await launch();
  const page = await browser.open({ permissions: ["clipboard-read", "clipboard-write"] });

  await t.step("the home page has the embed to copy", async () => {
    await page.goto(server.url);
    await assertUsable(page);
    await page.getByRole("button", { name: "Copy the embed" }).click();
    assert.equal(
      await page.evaluate("navigator.clipboard.readText()"),
      (await server.read("/api/v1/snippet?pixel=1")).trim(),
    );
  });

  await t.step("a pasted gateway link leads to its numbers, by keyboard alone", async () => {
    await page.goto(server.url);
    for (const _ of [1, 2]) await page.keyboard.press("Tab");
    await page.keyboard.insertText(`  https://eu.orbitor.dev/ipfs/${QM}/about.html `);
    await page.keyboard.press("Enter");
    await page.waitForURL(`**/cid/${BAFY}`);
    assert.deepEqual(await figures(page), ["16", "7", "16"]);
    await assertUsable(page);
    await page.getByRole("link", { name: "7 days" }).press("Enter");
    await page.waitForURL(/days=7/);
    assert.deepEqual(await figures(page), ["6", "3", "16"]);
    assert.equal(await page.locator(".pageviews dd").last().textContent(), "+200% vs previous 7 days");
    assert.deepEqual(await page.evaluate("Chart.getChart(document.querySelector('canvas')).data.datasets[0].data"), [
      0,
      0,
      0,
      5,
      0,
      0,
      1,
    ]);
  });

  await t.step("a custom range is kept in the URL, and the CSV agrees with the page", async () => {
    await page.locator(".custom summary").click();
    await assertUsable(page);
    await page.getByLabel("From").fill(dayAgo(9));
    await page.getByLabel("To", { exact: true }).fill(dayAgo(1));
    await page.getByRole("button", { name: "Apply" }).click();
    await page.waitForURL(`**?startDate=${dayAgo(9)}&endDate=${dayAgo(1)}`);
    assert.deepEqual([await figures(page), await listed(page, "referrer")], [["7", "4", "16"], [["a.com", "5"], [
      "old.com",
      "2",
    ]]]);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "Download CSV" }).click(),
    ]);
    const table = parse(await Deno.readTextFile(await download.path()), { bom: true });
    assert.deepEqual(table.find(([section]) => section === "total").slice(3), ["7", "4"]);
    assert.deepEqual(
      table.filter(([, category]) => category === "referrer").map((row) => row.slice(2, 4)),
      await listed(page, "referrer"),
    );
    assert.deepEqual(
      table.filter(([section]) => section === "day").map((row) => row[3]),
      await page.locator("tbody td:nth-child(2)").allTextContents(),
    );
  });

  await t.step("a breakdown has a line for each value, which its legend turns off", async () => {
    await page.getByRole("link", { name: "Chart and more: Referrers" }).click();
    await assertUsable(page);
    await page.getByRole("button", { name: "old.com" }).click();
    const lines = await page.evaluate(
      "Chart.getChart(document.querySelector('canvas')).data.datasets.map((line) => [line.label, Math.max(...line.data), line.hidden])",
    );
    assert.deepEqual(lines, [["a.com", 5, false], ["old.com", 2, true]]);
  });

  await t.step("a CID with no views says how to get one, and shows it when it comes", async () => {
    await page.goto(`${server.url}/cid/${cidOf("next")}`);
    await page.getByRole("heading", { name: "No views yet" }).waitFor();
    await assertUsable(page);
    await server.ping(cidOf("next"));
    await page.locator("canvas").waitFor();
    assert.deepEqual(await figures(page), ["1", "1", "1"]);
  });

  await t.step("two releases show together, and the totals update live", async () => {
    await page.getByLabel("Count another release").fill(QM);
    await page.getByRole("button", { name: "Add" }).click();
    await page.getByRole("heading", { name: "2 CIDs together" }).waitFor();
    assert.deepEqual(await figures(page), ["17", "8", "17"]);
    await assertUsable(page);
    await server.ping(BAFY);
    await page.locator(".pageviews .figure", { hasText: "18" }).waitFor();
  });

  await t.step("the console showed no error, and no request went to a third party", () => {
    assert.deepEqual([
      page.errors,
      page.fetched.map((request) => request.url()).filter((url) => !url.startsWith(server.url)),
    ], [[], []]);
  });

  await t.step("the numbers read without scripts, and the error pages are usable too", async () => {
    const plain = await browser.open({ javaScriptEnabled: false });
    await plain.goto(`${server.url}/cid/${QM}?days=7`);
    await plain.getByText("Day by day").click();
    assert.deepEqual([await figures(plain), await plain.getByRole("row").count()], [["7", "4", "17"], 8]);
    for (const path of ["/cid/nope", "/cid?q=nope"]) {
      await page.goto(server.url + path);
      await assertUsable(page);
    }
  });
});
