import assert from "node:assert/strict";
import { openApp } from "../../support/app.ts";
import { addressOf, BAFY, BASE36, cidOf, QM, times } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

const textOf = (html) => html.replace(/<[^>]+>/g, " ").replaceAll("&quot;", '"').replace(/\s+/g, " ");

test("the box takes a CID or a gateway link in any shape", async () => {
  await using app = await openApp();
  const lookUp = async (query) => (await app.call("GET", `/cid?${new URLSearchParams(query)}`)).headers.get("location");
  for (
    const q of [
      `  ${QM}\n`,
      BASE36,
      `https://${BAFY}.ipfs.inbrowser.link/docs/?a=1#b`,
      `eu.orbitor.dev/ipfs/${QM}/index.html`,
      `https://ipfs.cloud.fx.land/gateway/${QM}`,
      `ipfs://${QM}`,
      `<https://ipfs.io/ipfs/${QM}>.`,
      `“${BAFY.toUpperCase()}”\u200b`,
      `https://ipfs.io/ipfs/${BAFY.slice(0, 30)} ${BAFY.slice(30)}/`,
      `Have a look: https://ipfs.io/ipfs/${QM}`,
      `${QM}, ${BAFY}`,
    ]
  ) assert.equal(await lookUp({ q }), `/cid/${BAFY}`, q);
  assert.equal(await lookUp({ q: QM, with: cidOf(1) }), `/cid/${cidOf(1)},${BAFY}`);
});

test("a bad CID or range gets a page that says what is wrong", async () => {
  await using app = await openApp();
  for (
    const [path, cause] of [
      ["/cid?q=hello", /"hello" has no whole CID/],
      [`/cid?q=${BAFY},${QM.slice(0, -1)}`, /has no whole CID/],
      ["/cid/nope", /"nope" is not a CID/],
      [`/cid/${BAFY}?startDate=2026-02-30`, /startDate must be a day that exists/],
      [`/cid/${BAFY}?startDate=2026-12-02&endDate=2026-12-01`, /endDate \(2026-12-01\) is before startDate/],
      [`/cid/${BAFY}?category=colour`, /no breakdown by "colour"/],
    ]
  ) {
    const { status, headers, text } = await app.call("GET", path);
    assert.deepEqual([status, headers.get("content-type")], [400, "text/html; charset=utf-8"]);
    assert.match(textOf(text), cause);
  }
});

test("the HTML has the totals, the change, each day and each breakdown", async () => {
  await using app = await openApp();
  assert.match(textOf(await app.read(`/cid/${QM}`)), /No views yet .*Paste this/);
  await Promise.all(times(4, (index) => app.ping(BAFY, { from: addressOf(index) })));
  app.clock.advance(2 * 86_400_000);
  assert.match(textOf(await app.read(`/cid/${QM}?days=1`)), /No views in this range/);
  await Promise.all(
    times(6, (index) => app.ping(index ? BAFY : cidOf(1), { ref: "https://a.com/", from: addressOf(index % 2) })),
  );

  const text = textOf(await app.read(`/cid/${QM},${cidOf(1)}?days=2`));
  assert.match(
    text,
    /Views 6 \+50% vs previous 2 days Visitors 3 −25% vs previous 2 days All-time views 10 from 7 visitors/,
  );
  assert.match(text, /16 Dec 2026 0 0 17 Dec 2026 6 3 Referrers Chart and more a\.com 6 100%/);
  assert.match(
    textOf(await app.read(`/cid/${QM}?days=3&category=referrer`)),
    /Day a\.com \(none\) 15 Dec 2026 0 4 16 Dec 2026 0 0 17 Dec 2026 5 0/,
  );
});

test("hostile text stays text on every page that shows it", async () => {
  await using app = await openApp();
  const hostile = `"><img src=x onerror=alert(1)>`;
  const ada = await app.account("ada@example.org");
  const id = await app.createSite(
    { name: hostile, url: `https://example.org/${hostile.replaceAll(" ", "/")}` },
    ada.key,
  );
  await app.hit(id, { pageView: hostile, [hostile]: hostile });
  await app.service.apiKeys.create(ada.id, hostile);
  const escaped = encodeURIComponent(hostile);
  for (
    const path of [
      `/sites/${id}`,
      `/sites/${id}?category=${escaped}`,
      `/sites/${id}/settings`,
      "/profile",
      `/cid?q=${escaped}`,
      `/cid/${escaped}`,
    ]
  ) {
    const { text, headers } = await app.call("GET", path, ada.cookie);
    assert.ok(text.includes("&lt;img") && !/<img(?! src="\/assets)/.test(text), path);
    assert.match(headers.get("content-security-policy"), /^default-src 'none'; script-src 'self'; style-src 'self';/);
  }
});

test("an asset is compressed, and not sent again while it is the same", async () => {
  await using app = await openApp();
  const plain = await app.call("GET", "/assets/chart.js");
  const packed = await app.call("GET", "/assets/chart.js", { headers: { "accept-encoding": "gzip, br" } });
  assert.ok(plain.text.includes("Chart.js") && packed.bytes.length < plain.bytes.length / 2);
  assert.equal(
    await app.status("GET", "/assets/chart.js", { headers: { "if-none-match": plain.headers.get("etag") } }),
    304,
  );
});
