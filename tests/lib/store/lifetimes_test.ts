import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { encodeValue } from "../../../lib/kv/values.ts";
import { openApp, testClock } from "../../support/app.ts";
import { totals } from "../../support/client.ts";
import { scratch } from "../../support/process.ts";
import { BAFY, CHROME } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

test("a visitor key is a hash with the day's salt and SITE_SALT, which is never stored", async () => {
  await using app = await openApp({ SITE_SALT: "pepper" });
  await app.ping(BAFY, { from: "203.0.113.7" });
  const { secret } = await app.service.store.salts.today("UTC");
  const hash = createHash("sha256").update([secret, "pepper", `cid/${BAFY}`, "203.0.113.7", CHROME].join("\n")).digest(
    "hex",
  );
  assert.deepEqual(await app.dump(["v"]), [`v ${BAFY} 2026-12-15 ${hash.slice(0, 16)} = true`]);
  assert.doesNotMatch((await app.dump()).join(), /pepper/);
});

test("KV deletes visitor keys a quarter of an hour after their day, and the totals stay", async () => {
  using folder = scratch();
  const clock = testClock("2026-12-15T23:59:59.999Z");
  const visitorKeys = async (work) => {
    using kv = await Deno.openKv(`${folder.path}/kv.db`);
    await using app = await openApp({}, { kv, clock });
    await work(app);
    return (await app.dump(["v"])).length;
  };
  const write = async (app) => {
    await app.ping(BAFY);
    clock.set("2026-12-16T00:14:53.500Z");
  };
  assert.equal(await visitorKeys(write), 1);
  await sleep(600);
  // KV collects what has expired when it is opened.
  assert.equal(await visitorKeys(async (app) => assert.deepEqual(await app.stats(BAFY), totals(1, 1))), 0);
});

test("the sweep deletes a salt whose day is over, though no hit has come since", async () => {
  await using app = await openApp();
  await app.ping(BAFY);
  await app.job("sweep");
  assert.equal((await app.dump(["salt"])).length, 1);
  app.clock.set("2026-12-16T00:00:00Z");
  await app.job("sweep");
  assert.deepEqual(await app.dump(["salt"]), []);
});

test("an instance whose clock lags does not bring yesterday back", async () => {
  await using ahead = await openApp({}, { clock: testClock("2026-12-16T00:00:01Z") });
  await using behind = await openApp({}, { kv: ahead.kv, clock: testClock("2026-12-15T23:59:59Z") });
  await ahead.ping(BAFY);
  await behind.ping(BAFY);
  assert.deepEqual(await ahead.stats(BAFY), totals(2, 1));
});

test("the store carries its format, and a newer one is refused untouched", async () => {
  await using app = await openApp();
  assert.deepEqual(await app.dump(), ["format = 1"]);
  await app.kv.set(["format"], encodeValue(2));
  await assert.rejects(openApp({}, { kv: app.kv }), /format 2, and this release of Pinstats reads format 1/);
  assert.deepEqual(await app.dump(), ["format = 2"]);
});

test("no value is in V8's encoding, which an older Deno could not read", async () => {
  await using app = await openApp();
  const ada = await app.account("ada@example.org");
  await app.hit(await app.createSite({ visitLog: true }, ada.key), { pageView: "/", plan: "pro" });
  await app.job("sweep");
  await app.ping(BAFY);
  const entries = await Array.fromAsync(app.kv.list({ prefix: [] }));
  assert.ok(entries.length > 20);
  for (const { key, value } of entries) {
    assert.ok(value instanceof Uint8Array || value instanceof Deno.KvU64, key.join());
  }
});
