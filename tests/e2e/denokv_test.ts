import assert from "node:assert/strict";
import { openAppAt } from "../support/app.ts";
import { rows, tally, totals } from "../support/client.ts";
import { assertInstancesAreExact, assertKillsLoseNothing } from "../support/instances.ts";
import { admin, scratch, startServer, until } from "../support/process.ts";
import { addressOf, BAFY, cidOf, IPHONE, times } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { startRelay } from "./relay.ts";
import { startDenokv } from "./services.ts";

test("four instances, 15 and 100 ms from one denokv, refuse no hit and give exact counts, rate limit and cap", async () => {
  await using kv = await startDenokv();
  using near = await startRelay(kv.port, { delay: 15 });
  using far = await startRelay(kv.port, { delay: 100 });
  await assertInstancesAreExact([near, near, far, far].map(({ url }) => ({ ...kv.settings, KV_PATH: url })));
});

test("kill -9 under load loses no acknowledged view on denokv", async () => {
  await using kv = await startDenokv();
  await assertKillsLoseNothing(kv.settings);
});

test("with the KV server stopped, pings and reads get 503 within 5 s, and all recovers without a restart", async () => {
  await using kv = await startDenokv();
  await using server = await startServer(kv.settings);
  await server.ping(BAFY);
  await kv.stop();

  const promised = (url, init) => fetch(server.url + url, { ...init, signal: AbortSignal.timeout(5000) });
  const ping = {
    method: "POST",
    body: JSON.stringify({ cid: BAFY, event: "pageview" }),
    headers: { "user-agent": IPHONE },
  };
  const answers = await Promise.all([
    ...times(20, () => promised("/api/v1/track", ping)),
    ...["/healthz", `/api/v1/stats/${BAFY}`, `/api/v1/stats/${BAFY}/report`].map((path) => promised(path)),
  ]);
  for (const { status, headers } of answers) assert.deepEqual([status, headers.has("retry-after")], [503, true]);

  await kv.start();
  await until("recovery", async () => await server.status("GET", "/healthz") === 200);
  assert.equal(await server.ping(BAFY), 204);
  assert.deepEqual(await server.stats(BAFY), totals(2, 1));
});

test("with replies lost after their commits, every ping counts once", async () => {
  await using kv = await startDenokv();
  let writes = 0;
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    const reply = await fetch(kv.settings.KV_PATH + pathname, {
      method: "POST",
      headers: request.headers,
      body: await request.bytes(),
    });
    const body = await reply.bytes();
    return pathname.endsWith("atomic_write") && writes++ % 2 === 0
      ? new Response(null, { status: 504 })
      : new Response(body, reply);
  });
  await using server = await startServer({ ...kv.settings, KV_PATH: `http://127.0.0.1:${proxy.addr.port}` });
  for (const round of times(4, Number)) {
    assert.deepEqual(
      tally(
        await Promise.all(
          times(150, (index) => server.ping(BAFY, { from: addressOf(round * 100 + index), ref: "https://a.com/" })),
        ),
      ),
      { 204: 150 },
    );
  }
  assert.deepEqual(rows(await server.report(BAFY), "referrer"), [["a.com", 600]]);
  assert.deepEqual(await server.stats(BAFY), totals(600, 450));
  assert.ok(writes >= 10, `only ${writes} writes went through the proxy`);
});

test("the largest commits fit denokv's limits, and a backup goes from a file to it and back", async () => {
  await using kv = await startDenokv();
  using folder = scratch();
  const [from, back, file] = ["from.db", "back.db", "backup.gz"].map((name) => `${folder.path}/${name}`);
  await using app = await openAppAt(from, {}, { clock: Date.now });
  await Promise.all(times(500, (index) => app.ping(cidOf(index), { from: addressOf(index) })));
  const succeeds = async (args, env) => assert.equal((await admin(args, env)).code, 0, `${args}`);
  await succeeds(["backup", file], { KV_PATH: from });
  await succeeds(["restore", file], kv.settings);

  await using server = await startServer({ ...kv.settings, AUTH: "off" });
  const site = await server.createSite({ visitLog: true });
  const longest = (index) => `${index}`.padEnd(256, "論");
  for (const start of times(11, (index) => index * 100)) {
    const statuses = await Promise.all(
      times(
        100,
        (index) =>
          server.hit(site, { pageView: longest(start + index), a: longest(start + index) }, { from: addressOf(index) }),
      ),
    );
    assert.deepEqual(tally(statuses), { 204: 100 });
  }
  await succeeds(["jobs", "sweep"], kv.settings);
  const report = await server.siteReport(site, "limit=1000");
  assert.equal(report.pageviews, 1100);

  await succeeds(["backup", file], kv.settings);
  await succeeds(["restore", file], { KV_PATH: back });
  await using copy = await openAppAt(back, { AUTH: "off" }, { clock: Date.now });
  assert.deepEqual([await copy.siteReport(site, "limit=1000"), await copy.stats(cidOf(499))], [report, totals(1, 1)]);
  assert.equal(await server.status("DELETE", `/api/v1/sites/${site}`), 204);
  assert.deepEqual(server.lines.filter((line) => !/listening|AUTH is off/.test(line)), []);
});
