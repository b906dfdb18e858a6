import assert from "node:assert/strict";
import { openApp } from "../../support/app.ts";
import { rows } from "../../support/client.ts";
import { BAFY, QM } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

const KEY = "k51qzi5uqu5dlvj2baxnqndepeb86cbk3ng7n3i46uzyxzyqj2xjonzllnv0v8";

const pingAt = (app, at, origin = new URL(at).origin, name = undefined) =>
  app.status("POST", `/api/v1/track?at=${encodeURIComponent(at)}`, {
    body: { cid: BAFY, name, event: "pageview" },
    headers: { origin },
  });

test("pages that are already published count on the public gateways and on a reader's own node", async () => {
  await using app = await openApp({ AUTH: "off" });
  const site = await app.createSite();
  const origins = [
    "https://gateway.pinata.cloud",
    "https://zine.mypinata.cloud",
    "https://4everland.io",
    `https://${BAFY}.ipfs.4everland.io`,
    `https://${BAFY}.ipfs.w3s.link`,
    `https://${BAFY}.ipfs.nftstorage.link`,
    "https://ipfs.orbitor.dev",
    "http://127.0.0.1:8080",
  ];
  for (const origin of origins) {
    const pageView = origin.includes(BAFY) ? "/post" : `/ipfs/${QM}/post`;
    const options = { headers: { origin } };
    assert.deepEqual([await app.ping(BAFY, options), await app.hit(site, { pageView }, options)], [204, 204], origin);
  }
  const report = await app.siteReport(site);
  assert.deepEqual([rows(report, "pageView"), rows(report, "cid")], [[["/post", 8]], [[BAFY, 8]]]);
});

test("with at, a ping counts on any host that shows a gateway's shape, and nowhere else", async () => {
  await using app = await openApp();
  await using strict = await openApp({ ALLOWED_GATEWAYS: "ipfs.io" });
  for (
    const [status, at, origin, name] of [
      [204, `https://${BAFY}.ipfs.new.example`],
      [204, `https://new.example/ipfs/${QM}`],
      [204, `https://new.example/gateway/${BAFY}`],
      [204, `https://${KEY}.ipns.new.example`],
      [204, "https://new.example/ipns/docs.example.org"],
      [204, "https://zine.eth.limo"],
      [204, "https://docs.example.org", undefined, "docs.example.org"],
      [204, `http://192.168.1.20:8080/ipfs/${BAFY}`],
      [403, "https://docs.example.org"],
      [403, "https://docs.example.org", undefined, "other.example.org"],
      [403, "https://new.example/ipfs/about"],
      [403, "https://new.example/ipns/first-steps"],
      [403, "https://docs.ipfs.example"],
      [403, `https://new.example/ipfs/${BAFY}`, "https://other.example"],
      [403, "nonsense", "https://other.example"],
    ]
  ) assert.deepEqual([await pingAt(app, at, origin, name), await pingAt(strict, at, origin, name)], [status, 403], at);
  assert.deepEqual(Object.fromEntries(rows(await app.report(BAFY), "gateway")), {
    "new.example": 3,
    "ipfs.new.example": 1,
    "ipns.new.example": 1,
    "eth.limo": 1,
    "docs.example.org": 1,
    "(private)": 1,
  });
  assert.equal(await pingAt(strict, `https://ipfs.io/ipfs/${BAFY}`), 204);
  assert.equal(await strict.ping(BAFY, { headers: { origin: "http://127.0.0.1:8080" } }), 403);
});

test("a pixel counts on any host whose Referer shows a gateway's shape", async () => {
  await using app = await openApp();
  for (const referer of [`https://new.example/ipfs/${QM}/a.html`, `https://${BAFY}.ipfs.new.example/`]) {
    await app.call("GET", "/api/v1/pixel.gif", { headers: { referer } });
  }
  await app.call("GET", `/api/v1/pixel.gif?cid=${QM}`, { headers: { referer: "https://new.example/" } });
  assert.equal((await app.stats(BAFY)).pageviews, 2);
});

test("a site's page is one page at every name, with its gateway and release", async () => {
  await using app = await openApp({ AUTH: "off" });
  const site = await app.createSite({ url: "https://zine.eth.limo" });
  for (const at of [`https://new.example/ipns/${KEY}`, `https://${KEY}.ipns.new.example`, "https://zine.eth.limo"]) {
    const { origin, pathname } = new URL(at);
    const status = await app.status("POST", `/api/v1/sites/${site}/stats?${new URLSearchParams({ at, cid: QM })}`, {
      body: { pageView: `${pathname}/post`, referrer: "https://zine.eth.link/" },
      headers: { origin },
    });
    assert.equal(status, 204, at);
  }
  const report = await app.siteReport(site);
  assert.deepEqual(["pageView", "cid", "referrer", "gateway"].map((category) => rows(report, category)), [
    [["/post", 3]],
    [[BAFY, 3]],
    [["(none)", 3]],
    [["eth.limo", 1], ["ipns.new.example", 1], ["new.example", 1]],
  ]);
});

test("a site counts through the translating proxy of its own host alone", async () => {
  await using app = await openApp({ AUTH: "off" });
  const site = await app.createSite({ url: "https://my-blog.example.org" });
  const from = (origin) => app.hit(site, { pageView: "/", referrer: `${origin}/a` }, { headers: { origin } });
  assert.equal(await from("https://my--blog-example-org.translate.goog"), 204);
  assert.equal(await from("https://my-blog-example-org.translate.goog"), 403);
  assert.deepEqual(rows(await app.siteReport(site), "referrer"), [["(none)", 1]]);
});
