import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { dyingAfter, intercepted, openApp } from "../../support/app.ts";
import { rows, tally, totals } from "../../support/client.ts";
import { hitOf } from "../../support/history.ts";
import { until } from "../../support/process.ts";
import { addressOf, BAFY, cidOf, sum, times } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

test("a commit that the KV client sends twice counts once, and is acknowledged", async () => {
  using real = await Deno.openKv(":memory:");
  const kv = intercepted(real, async (kind, call) => kind === "commit" ? await call().then(call) : await call());
  await using app = await openApp({}, { kv, maxBatch: 40 });
  assert.deepEqual(tally(await Promise.all(times(600, (index) => app.ping(BAFY, { from: addressOf(index % 550) })))), {
    204: 600,
  });
  assert.deepEqual(await app.stats(BAFY), totals(600, 550));
  assert.deepEqual(rows(await app.report(BAFY), "referrer"), [["(none)", 600]]);
  assert.deepEqual(await app.stats(BAFY), totals(600, 550));
});

test("a change that the KV client sends twice is made once, and answered as made", async () => {
  using real = await Deno.openKv(":memory:");
  const kv = intercepted(real, async (kind, call) => kind === "commit" ? await call().then(call) : await call());
  await using app = await openApp({}, { kv });
  const [ada, bob] = [await app.account("ada@example.org"), await app.account("bob@example.org")];
  const site = await app.createSite({}, ada.key);
  await app.service.sites.update(site, (site) => ({ ...site, name: `${site.name}!` }));
  assert.equal(await app.status("PUT", `/api/v1/sites/${site}/owner`, { ...ada.key, body: { userId: bob.id } }), 204);
  const { name, owner } = await app.read(`/api/v1/sites/${site}`, bob.key);
  assert.deepEqual([name, owner], ["Example!", bob.id]);
  assert.equal(await app.status("DELETE", `/api/v1/sites/${site}`, bob.key), 204);

  const use = [{ name: "test", limit: 3, window: 60_000, refusal: "No more" }, "ada"];
  for (const _ of times(3, String)) await app.service.throttle.take(use);
  await assert.rejects(app.service.throttle.take(use), /No more/);
});

test("a commit whose outcome is unknown gets a 503 and is applied at most once, however late", async () => {
  using real = await Deno.openKv(":memory:");
  let fault;
  const kv = intercepted(real, (kind, call) => kind === "commit" && fault ? fault(call) : call());
  await using app = await openApp({}, { kv });
  await app.ping(BAFY);

  fault = (call) => call().then(() => Promise.reject(new Error("no reply")));
  assert.equal(await app.ping(BAFY, { from: addressOf(1) }), 503);
  fault = undefined;
  assert.equal(await app.ping(BAFY), 204);
  let late;
  fault = (call) => Promise.reject(late = call);
  assert.equal(await app.ping(BAFY, { from: addressOf(2) }), 503);
  fault = undefined;

  assert.equal(await app.ping(BAFY, { from: addressOf(1) }), 204);
  await app.report(BAFY);
  assert.equal((await late()).ok, false);
  assert.deepEqual(await app.stats(BAFY), totals(4, 2));
});

test("a store that hangs gives 503 with Retry-After, never a false 204 or false zeros, and all recovers", async () => {
  using real = await Deno.openKv(":memory:");
  let hang = Promise.withResolvers();
  hang.resolve();
  let calls = 0;
  const kv = intercepted(real, (_, call) => (calls++, hang.promise.then(call)));
  await using app = await openApp({}, { kv, timeout: 200 });
  await app.ping(BAFY);

  hang = Promise.withResolvers();
  calls = 0;
  for (const _ of times(6, String)) {
    const answers = await Promise.all([
      app.call("POST", "/api/v1/track", { body: { cid: BAFY, event: "pageview" }, from: addressOf(1) }),
      ...[
        "/healthz",
        `/api/v1/stats/${BAFY}`,
        `/api/v1/stats/${BAFY}/report`,
        `/api/v1/badge/${BAFY}.svg`,
        `/cid/${BAFY}`,
      ].map((path) => app.call("GET", path)),
    ]);
    for (const { status, headers } of answers) assert.deepEqual([status, headers.has("retry-after")], [503, true]);
  }
  assert.ok(calls < 20, `${calls} calls piled up`);
  assert.equal(app.logged.filter(({ event }) => event === "unavailable").length, 2);

  hang.resolve();
  await until("recovery", async () => await app.status("GET", "/healthz") === 200);
  assert.equal(await app.ping(BAFY), 204);
  assert.deepEqual(await app.stats(BAFY), totals(2, 1));
});

test("past the queue's bound a ping gets a 503 without waiting, and those in the queue are counted", async () => {
  using real = await Deno.openKv(":memory:");
  let gate = null;
  const kv = intercepted(real, async (_, call) => (await gate?.promise, call()));
  await using app = await openApp({}, { kv, maxQueue: 10, maxBatch: 5 });
  await app.ping(BAFY);
  gate = Promise.withResolvers();
  const answered = [];
  const pings = times(40, async (index) => answered.push(await app.ping(BAFY, { from: addressOf(index) })));
  await until("the refusals", () => answered.length >= 25);
  gate.resolve();
  await Promise.all(pings);
  const counts = tally(answered);
  assert.ok(counts[204] >= 10 && counts[204] <= 15 && counts[204] + counts[503] === 40);
  assert.equal((await app.stats(BAFY)).pageviews, 1 + counts[204]);
  assert.match(app.service.metrics.render(), new RegExp(`reason="queue_full"} ${counts[503]}\n`));
});

test("an instance whose store is replaced under it gives 503 and says so, instead of its old counts", async () => {
  using first = await Deno.openKv(":memory:");
  using second = await Deno.openKv(":memory:");
  let current = first;
  await using app = await openApp({}, { kv: new Proxy({}, { get: (_, method) => current[method].bind(current) }) });
  await app.ping(BAFY);
  current = second;
  assert.deepEqual([
    await app.status("GET", `/api/v1/stats/${BAFY}`),
    await app.ping(BAFY),
    await app.status("GET", "/healthz"),
  ], [503, 503, 503]);
  assert.ok(app.service.store.journal.replaced.aborted);
});

test("a hit too large for a commit is refused alone", async () => {
  await using app = await openApp();
  const hit = (values) => hitOf(app, `cid/${BAFY}`, { values });
  const outcomes = await Promise.all(
    [[], [["referrer", "x".repeat(70_000)]], []].map((values) => app.service.store.writer.count(hit(values))),
  );
  assert.deepEqual(outcomes, ["counted", "too_large", "counted"]);
});

test("a fold that dies after any commit shows exact totals, and another instance finishes it", async () => {
  const cids = times(3, cidOf);
  for (let survived = 1, isFinished = false; !isFinished; survived++) {
    await using app = await openApp({ AUTH: "off" });
    const site = await app.createSite();
    const long = (index) => `/${index}`.padEnd(256, "論");
    await Promise.all(
      times(900, (index) => app.ping(cids[index % 3], { from: addressOf(index), ref: `https://r${index % 7}.com/` })),
    );
    await Promise.all(
      times(
        240,
        (index) => app.hit(site, { pageView: long(index), a: long(index), b: "x" }, { from: addressOf(index % 10) }),
      ),
    );

    await using dying = await openApp({}, { kv: dyingAfter(app.kv, survived) });
    isFinished = await dying.service.store.folds.settle().then(() => true, () => false);
    assert.ok(survived > 3 || !isFinished);

    await using fresh = await openApp({ AUTH: "off" }, { kv: app.kv });
    for (const reader of [app, fresh]) {
      for (const cid of cids) assert.deepEqual(await reader.stats(cid), totals(300, 300));
    }
    assert.equal(await fresh.ping(cids[0], { from: addressOf(0) }), 204);
    const report = await fresh.siteReport(site, "limit=1000");
    assert.deepEqual([report.pageviews, report.uniqueVisitors, rows(report, "b")], [240, 10, [["x", 240]]]);
    for (const category of ["pageView", "a"]) {
      assert.deepEqual(tally(rows(report, category).map(([, count]) => count)), { 1: 240 });
    }
    assert.deepEqual(rows(await fresh.report(cids[0]), "referrer").at(-1), ["(none)", 1]);
    assert.deepEqual(await app.stats(cids[0]), totals(301, 300));
    assert.equal((await app.dump(["hits"])).length, 1);
  }
});

test("while folds run on two instances, totals never fall and every report adds up", async () => {
  await using app = await openApp({}, { foldHits: 30 });
  await using second = await openApp({}, { kv: app.kv, foldHits: 45 });
  let [acknowledged, isDone] = [0, false];
  const writing = Promise.all(times(12, async (worker) => {
    for (let index = 0; index < 100; index++) {
      await (worker % 2 ? app : second).ping(BAFY, {
        from: addressOf(worker * 100 + index),
        ref: `https://r${index}.com/`,
      });
      acknowledged++;
    }
  })).finally(() => isDone = true);
  await Promise.all([
    writing,
    ...[app, second].map(async (reader) => {
      while (!isDone) {
        const least = acknowledged;
        const [stats, report] = await Promise.all([reader.stats(BAFY), reader.report(BAFY, "limit=1000")]);
        assert.ok(stats.pageviews >= least && report.pageviews >= least && stats.uniqueVisitors === stats.pageviews);
        assert.ok(rows(report, "referrer").every(([value]) => value !== "(none)"));
        assert.equal(sum(rows(report, "referrer").map(([, count]) => count)), report.pageviews);
      }
    }),
  ]);
  assert.deepEqual(await app.stats(BAFY), totals(1200, 1200));
});

test("an instance far from the store gets its turn beside a busy one that is near", async () => {
  await using near = await openApp();
  await using far = await openApp({}, {
    kv: intercepted(near.kv, async (_, call) => (await sleep(20), call())),
    timeout: 30_000,
  });
  let [sent, isDone] = [0, false];
  const busy = (async () => {
    while (!isDone && sent < 200_000) assert.equal(await near.ping(BAFY, { from: addressOf(sent++) }), 204);
    return isDone;
  })();
  for (const _ of times(3, String)) assert.equal(await far.ping(BAFY, { from: "203.0.113.7" }), 204);
  isDone = true;
  assert.ok(await busy, "the far instance got through only when the near one had stopped");
  assert.deepEqual(await far.stats(BAFY), totals(sent + 3, sent + 1));
});
