import * as v from "valibot";
import { requireCid } from "../../lib/cid.ts";
import { cidCandidate } from "../../lib/collect/candidate.ts";
import { type Route, route } from "../http/route.ts";
import { acknowledge, door, senderOfCall } from "./door.ts";

const ping = v.object({
  event: v.literal("pageview"),
  cid: v.pipe(v.string(), v.description("The page's CID, in any spelling.")),
  ref: v.optional(v.pipe(v.unknown(), v.description("The page's referrer. One that makes no sense is ignored."))),
});

export const trackRoute: Route = door(route({
  method: "POST",
  path: "/api/v1/track",
  access: "anyone",
  body: ping,
  maxBodyBytes: 4096,
  doc: {
    summary: "Count a view of a CID",
    answers: {
      204: "Counted and committed; or the user agent is a bot's, and nothing is counted.",
      403: "Origin or Referer names a host, and neither names an allowed gateway.",
      429: "The address is over its rate limit, or has introduced too many new CIDs.",
    },
  },
  async handle(call, { body }): Promise<Response> {
    const { collector, settings } = call.service;
    const ping = { cid: requireCid(body.cid), ref: typeof body.ref === "string" ? body.ref : undefined };
    return acknowledge(call, await collector.collect(cidCandidate(ping, senderOfCall(call), settings)));
  },
}));
