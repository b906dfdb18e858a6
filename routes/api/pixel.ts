import { Buffer } from "node:buffer";
import * as v from "valibot";
import { cidInUrl, requireCid } from "../../lib/cid.ts";
import { cidCandidate, siteCandidate } from "../../lib/collect/candidate.ts";
import type { Outcome } from "../../lib/collect/collector.ts";
import { explain, Problem } from "../../lib/util/problem.ts";
import type { Call } from "../http/call.ts";
import { respond } from "../http/respond.ts";
import { type Route, route } from "../http/route.ts";
import { acknowledge, dropReason, senderOfCall } from "./door.ts";

/** One transparent pixel. */
const GIF = new Uint8Array(Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==", "base64"));

const described = (description: string): v.GenericSchema<unknown, string | undefined> =>
  v.optional(v.pipe(v.string(), v.description(description)));

const pixelQuery = v.object({
  cid: described("The CID to count. Without `cid` and `site`, the one in Referer."),
  site: described("The id of the site to count."),
  path: described("The site's page. Without it, the path of Referer."),
});

type Target = Partial<v.InferOutput<typeof pixelQuery>>;

async function collect(call: Call, target: Target): Promise<Outcome> {
  const { sites, collector, settings } = call.service;
  const sender = senderOfCall(call);
  const page = URL.parse(call.request.headers.get("referer") ?? "");
  if (target.site === undefined) {
    const cid = requireCid(target.cid ?? (page && cidInUrl(page)) ?? "");
    return await collector.collect(cidCandidate({ cid }, sender, settings));
  }
  const site = await sites.get(target.site);
  if (!site) return "unknown_site";
  const pageView = target.path ?? (page ? page.pathname + page.search : undefined);
  const fields = new Map(pageView === undefined ? [] : [["pageView", pageView]]);
  return await collector.collect(siteCandidate({ site, fields, isView: true, trusted: false }, sender, settings));
}

/** Always the image, since a page must not show a broken one. The metrics tell what was dropped. */
export async function pixel(call: Call, target: Target): Promise<Response> {
  const { request: { method, headers }, service: { metrics, log } } = call;
  const purpose = headers.get("sec-purpose") ?? headers.get("purpose") ?? "";
  try {
    if (/prefetch|prerender/i.test(purpose)) metrics.countHit("prefetch");
    else if (method !== "HEAD") acknowledge(call, await collect(call, target));
  } catch (error) {
    metrics.countHit(dropReason(error));
    if (!(error instanceof Problem)) log("error", "pixel failed", { error: explain(error) });
  }
  return respond(GIF, "image/gif", { headers: { "cross-origin-resource-policy": "cross-origin" } });
}

/** Whether a request for `/` is an `<img>` rather than a person. Browsers send `Sec-Fetch-Dest` on HTTPS alone. */
export function wantsImage({ method, headers }: Request): boolean {
  if (method !== "GET" && method !== "HEAD") return false;
  const destination = headers.get("sec-fetch-dest");
  return destination === null ? !headers.get("accept")?.includes("text/html") : destination === "image";
}

export const pixelRoute: Route = route({
  method: "GET",
  path: "/api/v1/pixel.gif",
  access: "anyone",
  query: pixelQuery,
  doc: {
    summary: "Count a view where no script can run",
    answers: { 200: { description: "A transparent pixel, whether the view is counted or not.", types: ["image/gif"] } },
  },
  handle: (call, { query }) => pixel(call, query),
});
