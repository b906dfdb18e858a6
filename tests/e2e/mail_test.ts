import assert from "node:assert/strict";
import { serve } from "../../routes/http/serve.ts";
import { openApp } from "../support/app.ts";
import { freePort } from "../support/process.ts";
import { startSmtp } from "../support/smtp.ts";
import { test } from "../support/test.ts";
import { assertUsable, launch } from "./browser.ts";

const BOB = "bob@example.org";

test("a subscriber with no account confirms, reads the mail on a phone, changes it and leaves", async () => {
  using smtp = await startSmtp();
  const port = freePort();
  await using app = await openApp({ SMTP_URL: smtp.url, PUBLIC_URL: `http://127.0.0.1:${port}` });
  const server = serve(app.handler, { hostname: "127.0.0.1", port });
  await using _ = { [Symbol.asyncDispose]: server.stop };
  await using browser = await launch();
  const { key } = await app.account("ada@example.org");
  const site = await app.createSite({}, key);
  await app.hit(site, { pageView: `/${"long".repeat(50)}`, referrer: "https://lobste.rs/" });
  await app.call("POST", `/api/v1/sites/${site}/email/${BOB}`, key);

  const page = await browser.open({ viewport: { width: 320, height: 700 } });
  await page.goto((await smtp.take(BOB)).link);
  await assertUsable(page);
  await page.getByLabel("Weekly").check();
  await page.getByLabel("Alert me").check();
  await page.getByRole("button", { name: "Confirm" }).dblclick();
  await page.getByText("comes on Monday, about the week before. You also get an alert").waitFor();
  await assertUsable(page);

  app.clock.advance(7 * 86_400_000);
  await app.job("snapshots");
  const { html } = await smtp.take(BOB);
  async function follow(name) {
    await page.goto("about:blank");
    await page.setContent(html);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 320);
    await page.getByRole("link", { name }).click();
  }

  await follow("Open the dashboard");
  await page.getByText("Lobsters").first().waitFor();
  assert.match(page.url(), /startDate=2026-12-14&endDate=2026-12-20/);

  await follow("Change what you get");
  assert.ok(await page.getByLabel("Weekly").isChecked() && await page.getByLabel("Alert me").isChecked());
  await page.getByLabel("Monthly").check();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("comes on the 1st, about the month before. You also get an alert").waitFor();

  await follow("Unsubscribe");
  await page.getByRole("button", { name: "Unsubscribe" }).click();
  await page.getByRole("heading", { name: "Unsubscribed" }).waitFor();
  assert.deepEqual((await app.read(`/api/v1/sites/${site}`, key)).emails, []);
  await follow("Open the dashboard");
  await page.getByRole("heading", { name: "This link does not work" }).waitFor();
});
