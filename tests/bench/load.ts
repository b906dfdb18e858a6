import assert from "node:assert/strict";
import { client } from "../support/client.ts";
import { scratch, startServer } from "../support/process.ts";
import { addressOf, cidOf, sum, times } from "../support/samples.ts";
import { wrk } from "./wrk.ts";

const METRICS_TOKEN = "bench";
const WARM_UP = 2;

const freshCids = (count) => times(count, () => cidOf(crypto.randomUUID()));

async function storedViews(server, cids) {
  const views = [];
  for (const cid of cids) views.push((await server.stats(cid)).pageviews);
  return sum(views);
}

function pings(count, connections) {
  return (server) => {
    const targets = freshCids(count);
    return { kind: "ping", targets, connections, stored: () => storedViews(server, targets) };
  };
}

/** A report makes the server fold its journal up to the report's last ping. */
async function foldJournal(server) {
  const [cid] = freshCids(1);
  await server.ping(cid);
  await server.report(cid, "limit=0");
}

/** Each prepares a server, and gives wrk's load and a way to read back what was stored. */
export const LOADS = {
  "one CID": pings(1),
  "1,000 CIDs": pings(1000),
  "one connection": pings(1, 1),
  async "stats reads"(server) {
    const targets = freshCids(1);
    for (let start = 0; start < 10_000; start += 50) {
      await Promise.all(times(50, (index) => server.ping(targets[0], { from: addressOf(start + index) })));
    }
    return { kind: "read", targets };
  },
  async site(server) {
    const id = await server.createSite();
    return { kind: "site", targets: [id], stored: async () => (await server.siteReport(id, "limit=0")).pageviews };
  },
};

async function kvCounters(server) {
  const text = await server.read("/metrics", { token: METRICS_TOKEN });
  return ["reads", "writes", "commits"].map((name) =>
    Number(new RegExp(`^pinstats_kv_${name}_total (\\d+)`, "m").exec(text)[1])
  );
}

function peakMegabytes(pid) {
  return Number(/VmHWM:\s+(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))[1]) / 1024;
}

async function drive(server, name, { seconds, stores = true, counts = false }) {
  await wrk(server.url, { ...await LOADS[name](server), seconds: WARM_UP });
  const load = await LOADS[name](server);
  if (counts) await foldJournal(server);
  const before = counts && await kvCounters(server);
  const result = await wrk(server.url, { ...load, seconds });
  if (counts) {
    // The last fold belongs to the run's work, so its time does too.
    const began = performance.now();
    await foldJournal(server);
    result.rate = result.answered / (seconds + (performance.now() - began) / 1000);
    [result.reads, result.writes, result.commits] = (await kvCounters(server)).map((count, index) =>
      (count - before[index]) / result.answered
    );
  }
  if (stores && load.stored) {
    assert.equal(await load.stored(), result.answered, `${name}: stored views and 204s differ`);
  }
  return result;
}

/** One load on a new server of ours, with default settings, on a new store or the one at `kvPath`. */
export async function measure(name, { seconds, entry, kvPath }) {
  using folder = scratch();
  const settings = { KV_PATH: kvPath ?? `${folder.path}/kv.db`, METRICS_TOKEN, ...name === "site" && { AUTH: "off" } };
  await using server = await startServer(settings, entry && `tests/bench/servers/${entry}.ts`);
  const result = await drive(server, name, { seconds, stores: entry !== "bare", counts: entry !== "bare" });
  return { ...result, memory: peakMegabytes(server.pid) };
}

export const measurePeer = (name, { seconds, url }) => drive(client(fetch, url), name, { seconds });
