import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { rows, totals } from "../support/client.ts";
import { scratch, startServer, until } from "../support/process.ts";
import { cidOf } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { launch, servePages } from "./browser.ts";
import { startKubo } from "./services.ts";

const pageWith = (embed, head = "") =>
  `<!doctype html><head><title>${crypto.randomUUID()}</title>${head}</head><body>${embed}<p>Hello</p>`;

test("the embeds in Chromium, on IPFS gateways", async (t) => {
  using folder = scratch();
  await using server = await startServer({
    KV_PATH: `${folder.path}/kv.db`,
    ALLOWED_GATEWAYS: ".ipfs.localhost,127.0.0.1,localhost",
  });
  await using kubo = await startKubo();
  await using browser = await launch();
  const pages = {};
  await using web = servePages(pages);
  const [script, embed] = [await server.read("/api/v1/snippet"), await server.read("/api/v1/snippet?pixel=1")];

  /** Waits for the views, and then a little for any that should not come. */
  async function assertViews(cid, views) {
    await until(`${views} views`, async () => (await server.stats(cid)).pageviews >= views, 10);
    await sleep(400);
    assert.equal((await server.stats(cid)).pageviews, views);
  }
  const doors = (page) =>
    page.fetched.filter((request) => request.url().startsWith(server.url)).map((request) => request.resourceType());
  const onPathGateway = (cid) => `http://127.0.0.1:${kubo.port}/ipfs/${cid}/`;

  for (const [name, html] of [["script", script], ["script with its pixel", embed]]) {
    await t.step(`the ${name} counts once on Kubo's subdomain gateway and once on its path gateway`, async () => {
      const qm = await kubo.add(pageWith(html));
      assert.match(qm, /^Qm/);
      const page = await browser.open();
      await page.goto(`http://localhost:${kubo.port}/ipfs/${qm}/`, { referer: "http://news.example.com/" });
      assert.match(page.url(), /^http:\/\/bafy\w+\.ipfs\.localhost/);
      await assertViews(qm, 1);
      await page.goto(onPathGateway(qm));
      await assertViews(qm, 2);
      const report = await server.report(qm);
      assert.deepEqual([await server.stats(qm), doors(page), page.errors.filter((error) => !error.includes("404"))], [
        totals(2, 1),
        ["ping", "ping"],
        [],
      ]);
      assert.deepEqual([rows(report, "gateway"), rows(report, "referrer")], [
        [["127.0.0.1", 1], ["ipfs.localhost", 1]],
        [["(none)", 1], ["example.com", 1]],
      ]);
    });
  }

  await t.step("/gateway/{cid}/ in a sandboxed frame", async () => {
    const cid = await kubo.add(pageWith(embed));
    pages[`/gateway/${cid}/`] = await (await fetch(onPathGateway(cid))).text();
    pages["/frame"] = `<iframe sandbox="allow-scripts" src="/gateway/${cid}/"></iframe>`;
    const page = await browser.open();
    await page.goto(`${web.url}/frame`);
    await assertViews(cid, 1);
    assert.equal(await page.frames()[1].evaluate("origin"), "null");
  });

  for (const [name, broken] of [["is missing", "undefined"], ["refuses", "() => false"]]) {
    await t.step(`the fetch fallback, where sendBeacon ${name}`, async () => {
      const cid = await kubo.add(pageWith(embed, `<script>navigator.sendBeacon = ${broken}</script>`));
      const page = await browser.open();
      await page.goto(onPathGateway(cid));
      await assertViews(cid, 1);
      assert.deepEqual(doors(page), ["fetch"]);
    });
  }

  await t.step("a no-referrer page", async () => {
    const cid = await kubo.add(pageWith(embed, '<meta name="referrer" content="no-referrer">'));
    await (await browser.open()).goto(onPathGateway(cid));
    await assertViews(cid, 1);
  });

  await t.step("a policy that blocks scripts, with the embed pasted twice", async () => {
    const cid = cidOf("blocked");
    pages[`/ipfs/${cid}/`] = [pageWith(embed + embed), { "content-security-policy": "default-src 'self'; img-src *" }];
    const page = await browser.open();
    await page.goto(`${web.url}/ipfs/${cid}/`);
    await assertViews(cid, 1);
    assert.deepEqual(await page.evaluate("[document.images[0].naturalWidth, document.images[0].naturalHeight]"), [
      1,
      1,
    ]);
  });

  await t.step("a browser with scripts off", async () => {
    const cid = await kubo.add(pageWith(embed));
    await (await browser.open({ javaScriptEnabled: false })).goto(onPathGateway(cid));
    await assertViews(cid, 1);
  });

  await t.step("the embed pasted twice is one view, and Back from the back-forward cache is one more", async () => {
    const cid = await kubo.add(
      pageWith(
        `${embed}${embed}<script>addEventListener("pageshow", (event) => event.persisted && console.log("restored"))</script>`,
      ),
    );
    pages["/away"] = "<script>onload = () => setTimeout(() => history.back(), 300)</script>";
    const page = await browser.open();
    await page.goto(onPathGateway(cid));
    await assertViews(cid, 1);
    await page.evaluate(`location.href = "${web.url}/away"`);
    await assertViews(cid, 2);
    assert.equal(
      page.fetched.filter((request) => request.url() === onPathGateway(cid)).length,
      1,
      "the page was not loaded again",
    );
  });

  await t.step("away from a gateway it does nothing, and with the service down it throws nothing", async () => {
    pages["/elsewhere"] = pageWith(embed);
    pages[`/ipfs/${cidOf("down")}/`] = pageWith(
      "<script>navigator.sendBeacon = () => { throw 1 }; fetch = () => { throw 2 }</script>" + script,
    );
    const page = await browser.open();
    for (const path of ["/elsewhere", `/ipfs/${cidOf("down")}/`]) {
      await page.goto(web.url + path, { waitUntil: "networkidle" });
    }
    assert.deepEqual([doors(page), page.errors], [[], []]);
  });

  await t.step("a page on another origin reads the stats", async () => {
    await server.ping(cidOf("read"));
    const page = await browser.open();
    await page.goto(`${web.url}/elsewhere`);
    assert.deepEqual(
      await page.evaluate(`fetch("${server.url}/api/v1/stats/${cidOf("read")}").then((response) => response.json())`),
      totals(1, 1),
    );
  });
});
