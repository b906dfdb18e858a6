import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startRelay } from "../e2e/relay.ts";
import { startDenokv } from "../e2e/services.ts";
import { startServer } from "../support/process.ts";
import { addressOf, cidOf, times } from "../support/samples.ts";

function latencies(pings) {
  const sorted = pings.map(({ ms }) => ms).sort((a, b) => a - b);
  return { p50: sorted[sorted.length >> 1], p99: sorted[Math.floor(sorted.length * 0.99)] };
}

/** Pings at steady rates, each of a new visitor, to four instances that are 15, 15, 100 and 100 ms from one denokv. */
export async function measureFar(rates, { seconds }) {
  await using kv = await startDenokv();
  using near = await startRelay(kv.port, { delay: 15 });
  using far = await startRelay(kv.port, { delay: 100 });
  await using running = new AsyncDisposableStack();
  const servers = await Promise.all(
    [near, near, far, far].map(async ({ url }) => running.use(await startServer({ ...kv.settings, KV_PATH: url }))),
  );

  return await Array.fromAsync(rates, async (rate) => {
    const cids = times(10, (index) => cidOf(`${rate} ${index}`));
    const pings = await Promise.all(times(rate * seconds, async (index) => {
      await sleep(index * 1000 / rate);
      const began = performance.now();
      const status = await servers[index % 4].ping(cids[(index >> 2) % 10], { from: addressOf(index) });
      return { status, ms: performance.now() - began, isFar: index % 4 >= 2 };
    }));
    const counted = pings.filter(({ status }) => status === 204).length;
    assert.equal((await servers[0].read(`/api/v1/stats?cids=${cids}`)).total.pageviews, counted);
    const [near, far] = [false, true].map((isFar) => latencies(pings.filter((ping) => ping.isFar === isFar)));
    return { rate, refused: pings.length - counted, near, far };
  });
}
