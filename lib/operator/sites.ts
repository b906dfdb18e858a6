import type { Users } from "../auth/users.ts";
import { ownerOf, type Site } from "../sites/site.ts";
import type { Sites } from "../sites/sites.ts";
import type { Store } from "../store.ts";
import { siteSubject } from "../subject.ts";

interface Parts {
  sites: Sites;
  users: Users;
  store: Store;
}

export interface ListedSite {
  site: Site;
  /** The owner's address, or else their id. */
  owner: string | undefined;
  views: number;
}

export async function describeSite({ users, store }: Parts, site: Site): Promise<ListedSite> {
  const ownerId = ownerOf(site);
  const [account, totals] = await Promise.all([
    ownerId === undefined ? undefined : users.byId(ownerId),
    store.totals.read(siteSubject(site.id)),
  ]);
  return { site, owner: account?.email ?? ownerId, views: totals.pageviews };
}

/** Every site, the one with the most views first. */
export async function listSites(parts: Parts): Promise<ListedSite[]> {
  const listed: ListedSite[] = [];
  for await (const page of parts.sites.pages()) {
    listed.push(...await Promise.all(page.map((site) => describeSite(parts, site))));
  }
  return listed.sort((a, b) => b.views - a.views);
}
