import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { rows } from "../support/client.ts";
import { scratch, startServer, until } from "../support/process.ts";
import { BAFY } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { launch, servePages } from "./browser.ts";

test("the tracker in Chromium", async (t) => {
  using folder = scratch();
  await using server = await startServer({ KV_PATH: `${folder.path}/kv.db`, AUTH: "off" });
  await using browser = await launch();
  const pages = {};
  await using web = servePages(pages);

  /** A new site whose every page is `html(tag)`, in a new browser profile. */
  async function visit(path, html = (tag) => tag) {
    const site = await server.createSite({ url: web.url });
    pages["*"] = `<!doctype html><title>App</title>${
      html(`<script async src="${server.url}/prod/v1/script.js" siteId="${site}"></script>`)
    }`;
    const page = await browser.open();
    await page.goto(new URL(path, web.url).href);
    const read = async (category) => rows(await server.siteReport(site, `categories=${category}`), category);
    /** Waits for the rows, and then a little for any hit that should not come. */
    const expect = async (expected, category = "pageView") => {
      await until("the hits", async () => (assert.deepEqual(await read(category), expected), true), 10);
      await sleep(300);
      assert.deepEqual(await read(category), expected);
    };
    return { site, page, expect };
  }

  await t.step("one navigation is one view, and a change of the query or the section is none", async () => {
    const { page, expect } = await visit("/?token=secret&utm_source=news");
    await expect([["/", 1]]);
    await page.evaluate(
      'history.replaceState({}, "", location.href); history.pushState({}, "", "/old"); history.replaceState({}, "", "/docs")',
    );
    await expect([["/", 1], ["/docs", 1]]);
    await page.evaluate('history.pushState({}, "", "/docs/?page=2"); location.hash = "section"');
    await expect([["/", 1], ["/docs", 1]]);
    await page.evaluate("history.go(-3)");
    await expect([["/", 2], ["/docs", 1]]);

    const sent = page.fetched.filter((request) => request.url().endsWith("/stats"));
    assert.deepEqual(sent.map((request) => request.method()), ["POST", "POST", "POST"]);
    assert.ok(sent[0].postData().includes("news") && !sent[0].postData().includes("secret"));
    assert.deepEqual([
      await page.context().cookies(),
      await page.evaluate("localStorage.length + sessionStorage.length"),
      page.errors,
    ], [[], 0, []]);
  });

  await t.step("a route in the hash is the page, and a gateway's CID is the release", async () => {
    const { page, expect } = await visit(`http://${BAFY}.ipfs.localhost:${web.port}/#/docs/a?utm_campaign=launch`);
    await expect([["/docs/a", 1]]);
    await page.evaluate('location.hash = "/docs/b"');
    await expect([["/docs/a", 1], ["/docs/b", 1]]);
    await expect([[BAFY, 2]], "cid");
    await expect([["(none)", 1], ["launch", 1]], "utm_campaign");
  });

  await t.step("a tag that is on the page twice counts once, also the events sent before it has loaded", async () => {
    const stub = '<script>window.pinstats = (...call) => (pinstats.q ??= []).push(call); pinstats("early")</script>';
    const { page, expect } = await visit("/", (tag) => stub + tag + tag);
    await page.evaluate('pinstats("late"); pinstats({ plan: "pro" })');
    await expect([["early", 1], ["late", 1]], "event");
    await expect([["pro", 1]], "plan");
    await expect([["/", 1]]);
  });

  await t.step("Back from the back-forward cache is one more view", async () => {
    pages["/away"] = "<script>onload = () => setTimeout(() => history.back(), 300)</script>";
    const { page, expect } = await visit("/a");
    await expect([["/a", 1]]);
    await page.evaluate('location.href = "/away"');
    await expect([["/a", 2]]);
    assert.equal(
      page.fetched.filter((request) => request.url() === `${web.url}/a`).length,
      1,
      "the page was not loaded again",
    );
  });

  await t.step("a sandboxed frame, where localStorage throws, is counted", async () => {
    pages["/frame"] = '<iframe sandbox="allow-scripts" src="/inside"></iframe>';
    const { page, expect } = await visit("/frame");
    await expect([["/inside", 1]]);
    await assert.rejects(page.frames()[1].evaluate("localStorage.length"), /sandboxed/);
  });

  await t.step("the dashboard's links leave the owner's visits out, and take them in again", async () => {
    const hashRouter =
      '<script>if (/^#\\w/.test(location.hash)) history.replaceState(0, "", `#/${location.hash.slice(1)}`)</script>';
    const { site, page, expect } = await visit("/", (tag) => hashRouter + tag);
    await expect([["/", 1]]);
    const follow = async (name) => {
      await page.goto(`${server.url}/sites/${site}`);
      const asked = page.waitForEvent("dialog").then((dialog) => dialog.accept().then(() => dialog.message()));
      await page.getByRole("link", { name }).click();
      return await asked;
    };
    assert.match(await follow("Leave my own visits out"), /no longer counted/);
    await page.goto(`${web.url}/other`);
    await page.evaluate('pinstats("click")');
    await expect([["/", 1]]);
    assert.match(await follow("count them again"), /again counted/);
    await expect([["/", 2]]);
    assert.equal(await page.evaluate("localStorage.length"), 0);
  });
});
