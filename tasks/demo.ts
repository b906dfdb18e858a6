// Fills a new store with a year of made-up traffic, sent through the service's own routes.
import { existsSync } from "node:fs";
import { openConfigured } from "../lib/instance.ts";
import { readSettings } from "../lib/settings/settings.ts";
import { DAY } from "../lib/util/calendar.ts";
import { createHandler } from "../routes/app.ts";
import { AGENTS, CAMPAIGNS, EVENTS, GATEWAYS, NETWORKS, PAGES, REFERRERS, RELEASES } from "./demo_values.ts";

const [path = "data/demo.db"] = Deno.args;
if (existsSync(path)) {
  console.error(`${path} exists. Delete it, or name another file: deno task demo data/other.db`);
  Deno.exit(1);
}

/** Seeded, so that the demo is the same each time. */
let seed = 2026;
const random = (): number => (seed = seed * 48271 % 0x7fffffff) / 0x7fffffff;
/** Earlier items are the likelier. */
const pick = <T>(items: readonly T[]): T => items[Math.floor(items.length * random() ** 2.4)] as T;

let now = Date.now();
const settings = readSettings((name) => name === "KV_PATH" ? path : undefined);
const { kv, service } = await openConfigured({ settings, clock: () => now });
const handler = createHandler(service);
const site = await service.sites.create("pinstats_demo", {
  name: "Field Notes",
  url: "https://notes.example.org",
  public: true,
});

async function post(path: string, body: object, headers: Record<string, string>): Promise<void> {
  const request = new Request(`http://localhost/api/v1${path}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  const response = await handler(request, "127.0.0.1");
  if (response.status !== 204) throw new Error(`The demo's hit was refused: ${await response.text()}`);
}

function visit(cid: string): Promise<void>[] {
  const visitor = {
    "user-agent": pick(AGENTS),
    "x-forwarded-for": `${pick(NETWORKS)}.${Math.floor(random() * 256)}.${Math.floor(random() * 256)}`,
  };
  const referrer = pick(REFERRERS);
  const gateway = pick(GATEWAYS).replace("{cid}", cid);
  const stats = `/sites/${site.id}/stats`;
  const hits = [post(stats, { pageView: pick(PAGES) + pick(CAMPAIGNS), referrer }, visitor)];
  while (random() < 0.45) hits.push(post(stats, { pageView: pick(PAGES) }, visitor));
  if (random() < 0.08) hits.push(post(stats, { event: pick(EVENTS) }, visitor));
  for (let isFirst = true; isFirst || random() < 0.3; isFirst = false) {
    hits.push(
      post("/track", { cid, event: "pageview", ref: isFirst ? referrer : "" }, { ...visitor, origin: gateway }),
    );
  }
  return hits;
}

const today = now;
for (let age = 399; age >= 0; age--) {
  now = today - age * DAY;
  const weekend = [0, 6].includes(new Date(now).getUTCDay()) ? 0.7 : 1;
  const spike = [11, 96, 230].reduce((factor, day) => age <= day ? factor + 1.6 * 0.55 ** (day - age) : factor, 1);
  const visitors = Math.round(130 * 0.996 ** age * weekend * spike * (0.88 + 0.24 * random()));
  await Promise.all(Array.from({ length: visitors }, () => visit(RELEASES[age > 120 ? 0 : 1])).flat());
}
await service.store.folds.settle();
await service.stop();
kv.close();

console.log(`Start it with:  KV_PATH=${path} deno task start
A site:         http://localhost:8080/sites/${site.id}
A CID:          http://localhost:8080/cid/${RELEASES[1]}
Two releases:   http://localhost:8080/cid/${RELEASES.join(",")}`);
