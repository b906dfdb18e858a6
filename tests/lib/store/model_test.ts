import assert from "node:assert/strict";
import * as fc from "fast-check";
import { openApp, testClock } from "../../support/app.ts";
import { rows, totals } from "../../support/client.ts";
import { addressOf, CHROME, cidOf, IPHONE, sum, times } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

const LIMITS = { RATE_LIMIT_PER_MIN: "4", NEW_CIDS_PER_HOUR: "2", MAX_DISTINCT_CIDS: "5" };
const CIDS = times(7, cidOf);

/** What the service promises, in the plainest form. */
class Model {
  counted = [];

  /** The status that a ping would get now. */
  judge({ cid, address }, time) {
    const within = (length) =>
      this.counted.filter((hit) =>
        hit.address === address && Math.floor(hit.time / length) === Math.floor(time / length)
      );
    if (within(60_000).filter((hit) => hit.cid === cid).length >= 4) return 429;
    if (this.counted.some((hit) => hit.cid === cid)) return 204;
    if (within(3_600_000).filter((hit) => hit.isFirst).length >= 2) return 429;
    return new Set(this.counted.map((hit) => hit.cid)).size >= 5 ? 503 : 204;
  }

  count(ping, time) {
    const isFirst = !this.counted.some((hit) => hit.cid === ping.cid);
    this.counted.push({ ...ping, time, isFirst, day: new Date(time).toISOString().slice(0, 10) });
  }

  totals(cid, day) {
    const hits = this.counted.filter((hit) => hit.cid === cid && (!day || hit.day === day));
    return totals(hits.length, new Set(hits.map((hit) => `${hit.day} ${hit.address} ${hit.agent}`)).size);
  }
}

const ping = fc.record({
  cid: fc.constantFrom(...CIDS),
  address: fc.constantFrom(...times(3, addressOf)),
  agent: fc.constantFrom(CHROME, IPHONE),
  ref: fc.constantFrom("", "a.com", "b.com"),
});

const send = (app, { cid, address, agent, ref }) =>
  app.ping(cid, { from: address, ref: ref && `https://${ref}/`, headers: { "user-agent": agent } });

const step = fc.record({
  wait: fc.constantFrom(0, 0, 1, 20_000, 60_000, 3_600_000, 86_400_000),
  instance: fc.nat(2),
  pings: fc.array(ping, { minLength: 1, maxLength: 30, size: "max" }),
  then: fc.constantFrom("nothing", "nothing", "fold", "restart"),
});

test("random traffic on three instances, across midnights, batch limits and restarts, agrees with a simple model", async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 3, maxLength: 14 }),
      fc.integer({ min: 1, max: 12 }),
      fc.integer({ min: 1, max: 80 }),
      async (steps, maxBatch, foldHits) => {
        using kv = await Deno.openKv(":memory:");
        const clock = testClock("2026-12-15T23:58:59.999Z");
        const open = () => openApp(LIMITS, { kv, clock, maxBatch, foldHits });
        const apps = [await open(), await open(), await open()];
        const model = new Model();

        let last;
        for (const { wait, instance, pings, then } of steps) {
          // An instance knows of the others' uses of a limit within 2 s.
          clock.advance(instance === last ? wait : Math.max(wait, 2000));
          last = instance;
          // It decides pings that come together in their order, but one for a new CID may be overtaken.
          for (let from = 0, to; from < pings.length; from = to) {
            const next = pings.findIndex(({ cid }, index) => index >= from && model.totals(cid).pageviews === 0);
            const group = pings.slice(from, to = next < 0 ? pings.length : Math.max(next, from + 1));
            const statuses = await Promise.all(group.map((ping) => send(apps[instance], ping)));
            for (const [index, ping] of group.entries()) {
              assert.equal(statuses[index], model.judge(ping, clock()));
              if (statuses[index] === 204) model.count(ping, clock());
              seen.add(statuses[index]);
            }
          }
          const reader = apps[(instance + 1) % 3];
          for (const cid of CIDS) assert.deepEqual(await reader.stats(cid), model.totals(cid));
          if (then === "fold") await reader.job("sweep");
          if (then === "restart") {
            await apps[instance].service.stop();
            apps[instance] = await open();
          }
        }

        for (const cid of CIDS) {
          const report = await apps[0].report(cid, "startDate=2026-12-15");
          for (const { date, ...counts } of report.days) assert.deepEqual(counts, model.totals(cid, date));
          for (const [value, count] of rows(report, "referrer")) {
            assert.equal(
              count,
              model.counted.filter((hit) => hit.cid === cid && (hit.ref || "(none)") === value).length,
            );
          }
          assert.equal(sum(rows(report, "referrer").map(([, count]) => count)), model.totals(cid).pageviews);
        }
        for (const app of apps) await app.service.stop();
        assert.deepEqual(apps.flatMap((app) => app.logged).filter(({ level }) => level === "error"), []);
      },
    ),
    { seed: 1230, numRuns: 30 },
  );
  assert.deepEqual([...seen].sort(), [204, 429, 503]);
});
