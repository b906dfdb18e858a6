import { BUILT_IN_CATEGORIES, isBuiltIn } from "../categories.ts";
import { canonicalCid, splitGatewayHost } from "../cid.ts";
import { type HostRule, matchesAny, ownHosts } from "../net/hosts.ts";
import type { Settings } from "../settings/settings.ts";
import type { Site } from "../sites/site.ts";
import { cidSubject, siteSubject, type Subject } from "../subject.ts";
import { parsePage } from "./page.ts";
import { parseReferrer } from "./referrer.ts";
import type { Sender } from "./sender.ts";

/** What a door says of a hit. From here on, a CID's and a site's go the same way. */
export interface Candidate {
  subject: Subject;
  timeZone: string;
  sender: Sender;
  /** Hosts other than the gateways that the page may be on. */
  hosts: readonly HostRule[];
  /** Skips the host check, the bot filter and the rate limit. */
  trusted: boolean;
  isView: boolean;
  logsVisit: boolean;
  keepsDetail: boolean;
  /** The categories to keep. One that has no value here is taken from the sender, if it can be. */
  categories: readonly string[];
  values: Map<string, string | undefined>;
}

type Options = Pick<Settings, "allowedGateways" | "cidBreakdowns">;

function gatewayOf(sender: Sender, { allowedGateways }: Options): { cid?: string; gateway?: string } {
  const host = sender.hosts.find((host) => matchesAny(host, allowedGateways));
  return host ? splitGatewayHost(host) : {};
}

/** A view of `cid`, which is in its canonical form. */
export function cidCandidate(ping: { cid: string; ref?: string }, sender: Sender, options: Options): Candidate {
  const referrer = ping.ref ? parseReferrer(ping.ref) : undefined;
  return {
    subject: cidSubject(ping.cid),
    timeZone: "UTC",
    sender,
    hosts: [],
    trusted: false,
    isView: true,
    logsVisit: false,
    keepsDetail: false,
    categories: options.cidBreakdowns,
    values: new Map<string, string | undefined>()
      .set("referrer", referrer?.cid === ping.cid ? undefined : referrer?.domain)
      .set("gateway", gatewayOf(sender, options).gateway),
  };
}

export interface SiteHit {
  site: Site;
  /** Categories and their values, as sent. */
  fields: ReadonlyMap<string, string>;
  isView: boolean;
  trusted: boolean;
}

export function siteCandidate({ site, fields, isView, trusted }: SiteHit, sender: Sender, options: Options): Candidate {
  const own = ownHosts(site);
  const custom = [...fields.keys()].filter((name) => !isBuiltIn(name));
  const values = new Map<string, string | undefined>(fields);
  if (isView) {
    const pageView = fields.get("pageView");
    const page = pageView === undefined ? undefined : parsePage(pageView);
    const named = own.filter((rule) => rule !== "*");
    const isAtHome = sender.hosts.some((host) => matchesAny(host, named));
    const gateway = isAtHome ? {} : gatewayOf(sender, options);
    const cid = page?.cid ?? gateway.cid ?? canonicalCid(fields.get("cid") ?? "");
    const referrer = parseReferrer(fields.get("referrer") ?? "");
    const isOwn = referrer && (matchesAny(referrer.host, [...named, ...sender.hosts]) || cid && referrer.cid === cid);
    values.set("pageView", page?.path).set("referrer", isOwn ? undefined : referrer?.domain).set("cid", cid);
    if (gateway.gateway) values.set("gateway", gateway.gateway);
    for (const [category, value] of page?.campaign ?? []) if (value) values.set(category, value);
  }
  return {
    subject: siteSubject(site.id),
    timeZone: site.timeZone,
    sender,
    // The site of SITE_ID starts without a URL, and counts its pixel wherever that is.
    hosts: own.length > 0 ? own : ["*"],
    trusted,
    isView,
    logsVisit: isView && site.visitLog,
    keepsDetail: site.detail,
    categories: isView ? [...BUILT_IN_CATEGORIES, ...custom] : custom,
    values,
  };
}
