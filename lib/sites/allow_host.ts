import { type HostRule, matchesAny, ownHosts } from "../net/hosts.ts";
import { Problem } from "../util/problem.ts";
import { requireRole } from "./access.ts";
import { MAX_ORIGINS, type Site } from "./site.ts";
import type { Sites } from "./sites.ts";

/** Adds one host to a site's `origins`, whatever else has changed meanwhile. Allowing it twice changes nothing. */
export function allowHost(sites: Sites, { siteId, by }: { siteId: string; by: string }, host: HostRule): Promise<Site> {
  return sites.update(siteId, (stored) => {
    const site = requireRole(stored, by, "admin");
    if (matchesAny(host, ownHosts(site))) return site;
    if (site.origins.length >= MAX_ORIGINS) {
      throw new Problem(409, `The site has its ${MAX_ORIGINS} other hosts. Remove one in its settings first.`);
    }
    return { ...site, origins: [...site.origins, host] };
  });
}
