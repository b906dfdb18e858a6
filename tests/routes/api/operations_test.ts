import assert from "node:assert/strict";
import { openApp } from "../../support/app.ts";
import { BAFY, cidOf } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

test("the metrics need their token, and are not there without one", async () => {
  await using closed = await openApp();
  assert.equal(await closed.status("GET", "/metrics", { token: "x" }), 404);
  await using app = await openApp({ METRICS_TOKEN: "secret" });
  assert.equal(await app.status("GET", "/metrics"), 401);
  assert.equal(await app.status("GET", "/metrics", { token: "wrong" }), 401);
  assert.equal(await app.read("/healthz"), "ok");
});

test("the metrics show every dropped hit with its reason", async () => {
  await using app = await openApp({
    METRICS_TOKEN: "secret",
    RATE_LIMIT_PER_MIN: "1",
    NEW_CIDS_PER_HOUR: "1",
    MAX_DISTINCT_CIDS: "1",
  });
  await app.ping(BAFY);
  await app.ping(BAFY);
  await app.ping(cidOf(1));
  await app.ping(cidOf(1), { from: "203.0.113.7" });
  await app.ping("nope");
  await app.ping(BAFY, { ref: "x".repeat(5000) });
  await app.ping(BAFY, { headers: { origin: "https://example.com" } });
  await app.ping(BAFY, { headers: { "user-agent": "curl/8" } });
  await app.hit("nope", { pageView: "/" });
  await app.hit("nope", { pageView: "/" }, { token: "psk_nope" });
  await app.call("GET", "/api/v1/pixel.gif", { headers: { "sec-purpose": "prefetch" } });
  await app.call("GET", "/api/v1/pixel.gif");

  const text = await app.read("/metrics", { token: "secret" });
  const dropped = [...text.matchAll(/^pinstats_hits_total\{outcome="dropped",reason="(\w+)"\} ([1-9]\d*)$/gm)];
  assert.deepEqual(Object.fromEntries(dropped.map(([, reason, count]) => [reason, Number(count)])), {
    too_large: 1,
    invalid: 2,
    unauthorized: 1,
    unknown_site: 1,
    foreign_host: 1,
    bot: 1,
    prefetch: 1,
    rate_limit: 1,
    new_cid_limit: 1,
    cid_cap: 1,
  });
  assert.match(text, /^pinstats_hits_total\{outcome="counted"\} 1$/m);
  assert.match(text, /^pinstats_commit_hits_bucket\{le="1"\} 1$/m);
  assert.match(text, /^pinstats_commit_seconds_count 1$/m);
});
