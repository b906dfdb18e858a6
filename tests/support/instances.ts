// What must hold for real servers on any store. `settings` names the store.
import assert from "node:assert/strict";
import { rows, tally, totals } from "./client.ts";
import { startServer, until } from "./process.ts";
import { addressOf, BAFY, cidOf, sum, times } from "./samples.ts";

export const startAtNoon = (settings) => startServer(settings, "tests/support/main_at_noon.ts");

/** Each of `stores` has the settings by which one instance reaches the same store. */
export async function assertInstancesAreExact(stores) {
  const limits = { MAX_DISTINCT_CIDS: "22", RATE_LIMIT_PER_MIN: "30", AUTH: "off" };
  await using running = new AsyncDisposableStack();
  const servers = await Promise.all(
    stores.map(async (settings) => running.use(await startAtNoon({ ...settings, ...limits }))),
  );
  const race = async (count, send) => {
    const statuses = [];
    let next = 0;
    await Promise.all(times(120, async (worker) => {
      while (next < count) statuses.push(await send(servers[worker % servers.length], next++));
    }));
    return tally(statuses);
  };

  const site = await servers[0].createSite();
  const statuses = await race(1000, (server, index) => {
    const [from, ref] = [addressOf((index >> 1) % 100), `https://r${(index >> 1) % 5}.com/`];
    return index % 2 ? server.ping(BAFY, { from, ref }) : server.hit(site, { pageView: "/", referrer: ref }, { from });
  });
  assert.deepEqual(statuses, { 204: 1000 });
  await Promise.all(servers.map(async (server) => {
    assert.deepEqual(await server.stats(BAFY), totals(500, 100));
    for (const report of [await server.report(BAFY), await server.siteReport(site)]) {
      assert.deepEqual([report.pageviews, report.uniqueVisitors], [500, 100]);
      assert.deepEqual(rows(report, "referrer").map(([, count]) => count), [100, 100, 100, 100, 100]);
    }
  }));

  assert.deepEqual(await race(150, () => servers[0].ping(cidOf("limited"), { from: "203.0.113.7" })), {
    204: 30,
    429: 120,
  });
  assert.deepEqual(await race(100, (server, index) => server.ping(cidOf(index), { from: addressOf(index) })), {
    204: 20,
    503: 80,
  });
  assert.deepEqual((await servers.at(-1).read(`/api/v1/stats?cids=${times(100, cidOf)}`)).total, totals(20, 20));
}

export async function assertKillsLoseNothing(store) {
  const settings = { ...store, AUTH: "off" };
  const cids = times(4, (index) => cidOf(`killed ${index}`));
  let [sent, acknowledged] = [0, 0];
  let site;
  for (const target of [50, 400, 150, 600]) {
    await using server = await startAtNoon(settings);
    site ??= await server.createSite();
    const goal = acknowledged + target;
    const sending = times(32, async () => {
      while (sent < 50_000) {
        const [from, ref, cid] = [addressOf(sent), `https://r${sent % 199}.com/`, cids[sent++ % 5]];
        const sending = cid
          ? server.ping(cid, { from, ref })
          : server.hit(site, { pageView: "/", referrer: ref }, { from });
        if (await sending === 204) acknowledged++;
      }
    });
    // This call folds the journal, so that a kill can land in a fold too.
    const folding = (async () => {
      while (sent < 50_000) await server.call("DELETE", `/api/v1/sites/${site}/categories/unused`);
    })();
    const ended = Promise.allSettled([...sending, folding]);
    await until("enough hits", () => acknowledged >= goal);
    await server.stop("SIGKILL");
    await ended;
  }

  await using server = await startAtNoon(settings);
  const reports = [await server.report(cids.join(), "limit=1000"), await server.siteReport(site, "limit=1000")];
  const counted = sum(reports.map(({ pageviews }) => pageviews));
  assert.ok(acknowledged <= counted && counted <= sent, `${acknowledged} ≤ ${counted} ≤ ${sent}`);
  for (const report of reports) {
    assert.equal(report.uniqueVisitors, report.pageviews);
    assert.equal(
      sum(rows(report, "referrer").map(([value, count]) => value === "(none)" ? 0 : count)),
      report.pageviews,
    );
  }
  const [{ pageviews }, { pageviews: ofSite }] = reports;
  assert.deepEqual((await server.read(`/api/v1/stats?cids=${cids}`)).total, totals(pageviews, pageviews));
  const { json } = await server.call("POST", `/api/v1/sites/${site}/query`, { body: {} });
  assert.deepEqual([json.totals.visits, json.totals.pageviews], [ofSite, ofSite]);
}
