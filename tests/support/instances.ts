// What must hold for real servers on any store. `settings` names the store.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { rows, tally, totals } from "./client.ts";
import { startServer, until } from "./process.ts";
import { addressOf, BAFY, cidOf, sum, times } from "./samples.ts";

/** Real servers have the real clock, so a burst must not begin just before a minute, or a day, ends. */
export async function awayFromWindowEnd(length, room) {
  const left = length - Date.now() % length;
  if (left < room) await sleep(left + 50);
}

export async function assertThreeInstancesAreExact(settings) {
  const env = { ...settings, MAX_DISTINCT_CIDS: "22", RATE_LIMIT_PER_MIN: "30" };
  await using first = await startServer(env);
  await using second = await startServer(env);
  await using third = await startServer(env);
  const servers = [first, second, third];
  const race = async (count, ping) => {
    const statuses = [];
    let next = 0;
    await Promise.all(times(90, async (worker) => {
      while (next < count) statuses.push(await ping(servers[worker % 3], next++));
    }));
    return tally(statuses);
  };
  await awayFromWindowEnd(86_400_000, 120_000);

  assert.deepEqual(
    await race(
      1500,
      (server, index) => server.ping(BAFY, { from: addressOf(index % 100), ref: `https://r${index % 5}.com/` }),
    ),
    { 204: 1500 },
  );
  for (const server of servers) assert.deepEqual(await server.stats(BAFY), totals(1500, 100));
  for (const report of await Promise.all(servers.map((server) => server.report(BAFY)))) {
    assert.deepEqual(rows(report, "referrer").map(([, count]) => count), [300, 300, 300, 300, 300]);
  }

  await awayFromWindowEnd(60_000, 8000);
  assert.deepEqual(await race(150, (server) => server.ping(cidOf("limited"), { from: "203.0.113.7" })), {
    204: 30,
    429: 120,
  });
  assert.deepEqual(await race(100, (server, index) => server.ping(cidOf(index), { from: addressOf(index) })), {
    204: 20,
    503: 80,
  });
  assert.deepEqual((await third.read(`/api/v1/stats?cids=${times(100, cidOf)}`)).total, totals(20, 20));
}

export async function assertKillsLoseNothing(settings) {
  const cids = times(5, (index) => cidOf(`killed ${index}`));
  let [sent, acknowledged] = [0, 0];
  for (const target of [50, 400, 150, 900, 250]) {
    await using server = await startServer(settings);
    const goal = acknowledged + target;
    const pinging = times(32, async () => {
      while (sent < 50_000) {
        const number = sent++;
        if (
          await server.ping(cids[number % 5], { from: addressOf(number), ref: `https://r${number % 200}.com/` }) === 204
        ) acknowledged++;
      }
    });
    // Reports make it fold all the time, so that a kill can land in a fold too.
    const folding = (async () => {
      while (sent < 50_000) await server.report(cids[0]);
    })();
    const ended = Promise.allSettled([...pinging, folding]);
    await until("enough pings", () => acknowledged >= goal);
    await server.stop("SIGKILL");
    await ended;
  }

  await using server = await startServer(settings);
  const { total } = await server.read(`/api/v1/stats?cids=${cids}`);
  assert.ok(
    acknowledged <= total.pageviews && total.pageviews <= sent,
    `${acknowledged} ≤ ${total.pageviews} ≤ ${sent}`,
  );
  const report = await server.report(cids.join(), "limit=1000");
  assert.deepEqual([report.pageviews, report.uniqueVisitors, total.uniqueVisitors], times(3, () => total.pageviews));
  assert.equal(sum(rows(report, "referrer").map(([value, count]) => value === "(none)" ? 0 : count)), total.pageviews);
}
