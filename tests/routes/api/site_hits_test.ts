import assert from "node:assert/strict";
import * as fc from "fast-check";
import { siteCandidate } from "../../../lib/collect/candidate.ts";
import { senderOf } from "../../../lib/collect/sender.ts";
import { openApp } from "../../support/app.ts";
import { rows, tally } from "../../support/client.ts";
import { startIssuer } from "../../support/issuer.ts";
import { addressOf, BAFY, CHROME, cidOf, IPHONE, QM, sum, times } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

const OPEN = { AUTH: "off" };
const statsOf = (app, id, query = "") => app.read(`/api/v1/sites/${id}/stats?${query}`);

test("a view counts in every built-in category and in its own", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  const body = {
    pageView: "/a?utm_source=news&utm_medium=mail&utm_campaign=Winter+sale",
    referrer: "https://news.ycombinator.com/item?id=1",
    plan: "pro",
    seats: 3,
  };
  const options = { body, from: "84.160.1.1", headers: { "user-agent": IPHONE, origin: "https://www.example.org" } };
  const { status, headers } = await app.call("PUT", `/prod/v1/sites/${id}/stats`, options);
  assert.deepEqual([status, headers.get("set-cookie")], [204, null]);
  assert.deepEqual(await statsOf(app, id), {
    "2026-12-15": {
      totalPageViews: 1,
      uniqueVisitors: 1,
      pageView: { "/a": 1 },
      referrer: { "ycombinator.com": 1 },
      country: { DE: 1 },
      browser: { Safari: 1 },
      os: { iOS: 1 },
      device: { mobile: 1 },
      utm_source: { news: 1 },
      utm_medium: { mail: 1 },
      utm_campaign: { "Winter sale": 1 },
      gateway: { "(none)": 1 },
      cid: { "(none)": 1 },
      plan: { pro: 1 },
      seats: { 3: 1 },
    },
  });
});

test("each page has one spelling, and no query is stored", async () => {
  await using app = await openApp(OPEN);
  for (
    const [expected, ...sent] of [
      ["/論文", "/論文", "/%E8%AB%96%E6%96%87"],
      ["/%E0%A4%A", "/%E0%A4%A"],
      [
        "/hello",
        "/hello",
        "/hello/",
        "/hello/index.html",
        "/hello?token=xyz",
        "/hello#section",
        "https://example.org/hello",
      ],
      ["/", "/", "/index.html", "/?token=xyz", "/#/", "", `/ipfs/${QM}`, `/gateway/${BAFY}/`],
      ["/docs/a", "/#/docs/a", "/#!/docs/a/", "/index.html#/docs/a?token=xyz", `/ipfs/${BAFY}/#/docs/a#part`],
      ["/ipfs/about", "/ipfs/about"],
      [`/${"a".repeat(255)}`, `/${"a".repeat(2000)}`],
      ["Checkout step", "Checkout step"],
    ]
  ) {
    const id = await app.createSite();
    for (const pageView of sent) assert.equal(await app.hit(id, { pageView }), 204);
    assert.deepEqual(rows(await app.siteReport(id), "pageView"), [[expected, sent.length]]);
  }
  assert.doesNotMatch((await app.dump()).join(), /token|xyz"/);
});

test("a site on IPFS keeps one history across its CIDs, and is not its own referrer", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  const next = cidOf("next");
  await app.hit(id, { pageView: `/ipfs/${QM}/docs/`, referrer: `https://ipfs.io/ipfs/${QM}/` }, {
    headers: { origin: "https://ipfs.io" },
  });
  await app.hit(id, { pageView: "/docs", referrer: "https://www.example.org/" }, {
    headers: { origin: `https://${next}.ipfs.inbrowser.link` },
  });
  await app.hit(id, { pageView: "/docs", cid: next }, { headers: { origin: "null" } });
  const report = await app.siteReport(id);
  assert.deepEqual(rows(report, "pageView"), [["/docs", 3]]);
  assert.deepEqual(rows(report, "cid"), [[next, 2], [BAFY, 1]]);
  assert.deepEqual(rows(report, "gateway"), [["(none)", 1], ["ipfs.inbrowser.link", 1], ["ipfs.io", 1]]);
  assert.deepEqual(rows(report, "referrer"), [["(none)", 3]]);
});

test("an event counts in its own categories alone", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  assert.equal(await app.hit(id, { event: "signup", referrer: "https://a.com/" }), 204);
  assert.deepEqual(await statsOf(app, id), {
    "2026-12-15": { totalPageViews: 0, uniqueVisitors: 0, event: { signup: 1 } },
  });
  for (
    const body of [{}, { referrer: "x" }, { totalPageViews: "1" }, { pageView: "/", uniqueVisitors: "1" }, { a: {} }, {
      "": "x",
    }]
  ) {
    assert.equal(await app.hit(id, body), 400, JSON.stringify(body));
  }
});

test("__proto__ and constructor are names like any other", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  for (const _ of [1, 2]) {
    await app.hit(id, '{"pageView":"__proto__","__proto__":"constructor","constructor":"__proto__"}');
  }
  const { text } = await app.call("GET", `/api/v1/sites/${id}/stats?categories=pageView,__proto__,constructor`);
  assert.match(text, /"pageView":\{"__proto__":2\},"__proto__":\{"constructor":2\},"constructor":\{"__proto__":2\}/);
  assert.deepEqual(rows(await app.siteReport(id), "__proto__"), [["constructor", 2]]);
  assert.match(await app.read(`/sites/${id}?category=__proto__`), /constructor/);
});

test("no text in a hit fails it, or the hits that share its commit", async () => {
  await using app = await openApp({ ...OPEN, RATE_LIMIT_PER_MIN: "10000" });
  const id = await app.createSite({ visitLog: true });
  const text = fc.oneof(
    fc.string({ unit: "binary", size: "medium" }),
    fc.constantFrom("\0", "a\ud800", `${"x".repeat(255)}😀`, "%", "論".repeat(700), '"\\'.repeat(200)),
  );
  const hits = await fc.sample(fc.record({ pageView: text, referrer: text, custom: text, name: text }), {
    seed: 7,
    numRuns: 400,
  });
  const statuses = await Promise.all(hits.map(({ name, ...hit }) => app.hit(id, { ...hit, [`n${name}`]: "x" })));
  assert.deepEqual(tally(statuses), { 204: 400 });
  const report = await app.siteReport(id, "limit=1000");
  assert.equal(report.pageviews, 400);
  for (const [category, all] of Object.entries(report.breakdowns)) {
    for (const text of [category, ...all.map(({ value }) => value)]) {
      assert.ok(text.isWellFormed() && text.length <= 256 && !text.includes("\0"));
    }
  }
});

test("a hit must come from the site's hosts or a gateway, unless a writer sends it", async () => {
  await using issuer = await startIssuer();
  await using app = await openApp({ ...issuer.env, RATE_LIMIT_PER_MIN: "4" });
  const [ada, reader, writer] = await Promise.all(["ada", "reader", "writer"].map((name) => issuer.as(name)));
  const id = await app.createSite({ url: "https://www.example.org/blog", origins: [".example.net"] }, ada);
  for (const role of ["reader", "writer"]) await app.call("POST", `/api/v1/sites/${id}/${role}s/${role}`, ada);
  const from = (origin, options) => app.hit(id, { pageView: "/" }, { headers: { origin }, ...options });

  for (const origin of ["https://example.com", "https://sub.example.org"]) {
    assert.equal(await from(origin, reader), 403);
  }
  for (
    const origin of ["https://example.org", "http://www.example.org:8000", "https://a.example.net", "https://ipfs.io"]
  ) assert.equal(await from(origin), 204);
  assert.equal(await from("https://example.org"), 429);
  assert.equal(
    await app.hit(id, { pageView: "/" }, {
      ...writer,
      headers: { origin: "https://example.com", "user-agent": "curl/8" },
    }),
    204,
  );
  for (const authorization of ["Bearer bad", writer.token]) {
    assert.equal(await app.hit(id, { pageView: "/" }, { headers: { authorization } }), 401);
  }
  assert.equal((await app.siteReport(id, "", ada)).pageviews, 5);
});

test("a sign-in cookie gives a hit no rights", async () => {
  await using app = await openApp();
  const ada = await app.account("ada@example.org");
  const id = await app.createSite({}, ada.key);
  assert.equal(
    await app.hit(id, { pageView: "/" }, { headers: { ...ada.cookie.headers, origin: "https://example.com" } }),
    403,
  );
});

test("days are the site's own, and so is the midnight at which visitors are new", async () => {
  await using app = await openApp(OPEN);
  for (
    const [timeZone, midnight, before, after] of [
      ["Asia/Singapore", "2026-12-15T16:00:00Z", "2026-12-15", "2026-12-16"],
      ["America/Santiago", "2024-09-08T04:00:00Z", "2024-09-07", "2024-09-08"],
      ["Asia/Kathmandu", "2026-12-15T18:15:00Z", "2026-12-15", "2026-12-16"],
    ]
  ) {
    const id = await app.createSite({ timeZone });
    app.clock.set(midnight);
    for (const step of [-1, 1, 3_600_000, 21 * 3_600_000]) {
      app.clock.advance(step);
      await app.hit(id, { pageView: "/", plan: "pro" });
    }
    const day = (views) => ({
      totalPageViews: views,
      uniqueVisitors: 1,
      pageView: { "/": views },
      plan: { pro: views },
    });
    assert.deepEqual(await statsOf(app, id, `startDate=${before}&categories=pageView,plan`), {
      [before]: day(1),
      [after]: day(3),
    });
    assert.deepEqual(Object.keys(await statsOf(app, id)), [after]);
  }
});

test("stats come 31 days a page", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  for (const _ of times(70, String)) {
    await app.hit(id, { pageView: "/" });
    app.clock.advance(86_400_000);
  }
  const sizes = [];
  for (let url = `/prod/v1/sites/${id}/stats?startDate=2026-12-15&categories=pageView`; url;) {
    const { json, headers } = await app.call("GET", url);
    sizes.push(Object.keys(json).length);
    url = /^<(.+)>; rel="next"$/.exec(headers.get("link"))?.[1];
  }
  assert.deepEqual(sizes, [31, 31, 8]);
});

test("the visit log has the last 30 days, newest first and paged, and only while it is on", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  await app.hit(id, { pageView: "/unlogged" });
  await app.call("PATCH", `/api/v1/sites/${id}`, { body: { visitLog: true } });
  for (const index of times(5, Number)) {
    await app.hit(id, { pageView: `/${index}` });
    await app.hit(id, { event: "click" });
    app.clock.advance(index === 0 ? 30 * 86_400_000 : 1);
  }
  const first = await app.call("GET", `/api/v1/sites/${id}/visits?limit=3`);
  const second = await app.call("GET", /<(.+)>/.exec(first.headers.get("link"))[1]);
  assert.deepEqual([...first.json, ...second.json].map(({ path }) => path), ["/4", "/3", "/2", "/1"]);
  assert.equal(second.headers.get("link"), null);
  assert.match(`${first.json[0].id} ${first.json[0].visitor}`, /^[\dA-Z]{26} [\da-f]{16}$/);
});

test("the sums of 30,000 paths and 1,000 category names stay within bounds, with every view in the total", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite({ detail: false });
  const { sites, collector, settings } = app.service;
  const site = await sites.get(id);
  const sender = senderOf(addressOf(1), new Headers({ "user-agent": CHROME }), []);
  for (let start = 0; start < 30_000; start += 2000) {
    await Promise.all(times(2000, (index) => {
      const fields = new Map([["pageView", `/${start + index}`], [`name${index % 1000}`, "x"]]);
      return collector.collect(siteCandidate({ site, fields, isView: true, trusted: true }, sender, settings));
    }));
  }
  const day = (await statsOf(app, id))["2026-12-15"];
  assert.equal(day.totalPageViews, 30_000);
  assert.deepEqual([Object.keys(day.pageView).length, day.pageView["(other)"], sum(Object.values(day.pageView))], [
    1001,
    29_000,
    30_000,
  ]);
  const custom = Object.keys(day).filter((name) => name.startsWith("name"));
  assert.ok(custom.length >= 20 && custom.length <= 1020, `${custom.length} categories`);
  assert.ok((await app.dump(["site", id])).length < 100);
  assert.equal(Object.keys((await app.siteReport(id)).breakdowns).filter((name) => name.startsWith("name")).length, 40);
});

test("a day full of the longest values is stored whole", async () => {
  await using app = await openApp(OPEN);
  const id = await app.createSite();
  const longest = (index) => `${index}`.padEnd(256, "論");
  const name = "名".repeat(64);
  await Promise.all(
    times(
      1010,
      (index) =>
        app.hit(id, { pageView: longest(index), [name]: longest(index), b: longest(index) }, {
          from: addressOf(index),
        }),
    ),
  );
  const report = await app.siteReport(id, "limit=1000");
  for (const category of ["pageView", name, "b"]) {
    assert.deepEqual([rows(report, category).length, rows(report, category).at(-1)], [1001, ["(other)", 10]]);
  }
});

test("a change of how a site counts holds for the very next hit, on every instance", async () => {
  await using app = await openApp(OPEN);
  await using other = await openApp(OPEN, { kv: app.kv });
  const id = await app.createSite();
  const statuses = [];
  for (const origins of [[], ["mirror.example.net"], []]) {
    await app.call("PATCH", `/api/v1/sites/${id}`, { body: { origins } });
    statuses.push(await other.hit(id, { pageView: "/" }, { headers: { origin: "https://mirror.example.net" } }));
  }
  await other.hit(id, { pageView: "/" });
  await app.call("DELETE", `/api/v1/sites/${id}`);
  assert.deepEqual([...statuses, await other.hit(id, { pageView: "/" })], [403, 204, 403, 404]);
});
