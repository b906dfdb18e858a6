import { getDomain, parse } from "tldts";
import { cidInUrl } from "../cid.ts";
import { memo } from "../util/memo.ts";

export interface Referrer {
  host: string;
  /** The registrable domain: all of a referrer that is stored. */
  domain: string;
  cid: string | undefined;
}

const MAX_LENGTH = 2048;

/** Undefined for what is no public site: nonsense, an IP address, an intranet name. */
export const parseReferrer: (text: string) => Referrer | undefined = memo((text) => {
  const url = URL.parse(text.slice(0, MAX_LENGTH));
  if (!url || !["https:", "http:", "android-app:"].includes(url.protocol)) return undefined;
  // An Android app is named by its maker's domain, backwards.
  const host = url.protocol === "android-app:" ? url.hostname.split(".").reverse().join(".") : url.hostname;
  const { hostname, domain, isIcann, isPrivate } = parse(host, { allowPrivateDomains: true });
  if (!hostname || !(isIcann || isPrivate) || hostname.endsWith(".arpa")) return undefined;
  // A host such as github.io is a suffix in the private section, and a site too.
  const registrable = domain ?? getDomain(hostname);
  return registrable ? { host: hostname, domain: registrable, cid: cidInUrl(url) } : undefined;
});
