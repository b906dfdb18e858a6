import type { Throttle } from "../auth/throttle.ts";
import { deadLink, hashToken, newToken, sameToken } from "../auth/tokens.ts";
import { keys } from "../kv/keys.ts";
import { type Mailer, requireMailer } from "../mail/mailer.ts";
import { MAIL_BY_RECIPIENT, MAIL_BY_USER } from "../mail/quotas.ts";
import { type Clock, DAY } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";
import { requireRole } from "./access.ts";
import { sitePath } from "./paths.ts";
import { MAX_SUBSCRIPTIONS, type Site, type Subscription } from "./site.ts";
import type { Sites } from "./sites.ts";

interface Parts {
  sites: Sites;
  throttle: Throttle;
  mailer: Mailer | undefined;
  clock: Clock;
}

const CONFIRMATION_AGE = 7 * DAY;

interface Asked {
  siteId: string;
  address: string;
  by: string;
}

export function unsubscribeUrl(mailer: Mailer, site: Site, { token }: Subscription): string {
  return `${mailer.publicUrl}${sitePath(site.id)}/unsubscribe/${token}`;
}

/** Asks an address to confirm. One that has confirmed is left alone; one that has not is asked again. */
export async function subscribe(parts: Parts, { siteId, address, by }: Asked): Promise<void> {
  const mailer = requireMailer(parts.mailer);
  const now = parts.clock();
  const confirmation = newToken();
  const pending = { tokenHash: hashToken(confirmation), expires: now + CONFIRMATION_AGE };
  const find = (site: Site): Subscription | undefined => site.subscriptions.find((each) => each.address === address);

  const change = (site: Site): Site => {
    const known = find(requireRole(site, by, "admin"));
    if (known && !known.pending) return site;
    const others = site.subscriptions.filter((each) => each !== known && (each.pending?.expires ?? Infinity) > now);
    if (others.length >= MAX_SUBSCRIPTIONS) {
      throw new Problem(409, `A site mails at most ${MAX_SUBSCRIPTIONS} addresses.`);
    }
    return { ...site, subscriptions: [...others, { address, token: known?.token ?? newToken(), pending }] };
  };
  const current = requireRole(await parts.sites.get(siteId), by, "admin");
  if (change(current) === current) return;
  await parts.throttle.take([MAIL_BY_USER, by], [MAIL_BY_RECIPIENT, address]);
  const site = await parts.sites.update(siteId, change);

  await mailer.sendNotice(address, {
    subject: "Confirm your daily snapshot from Pinstats",
    lead: `An admin of the site “${site.name}” would like you to get its views and visitors by mail, once a day.`,
    action: "Confirm",
    url: `${mailer.publicUrl}${sitePath(siteId)}/confirm/${confirmation}`,
    footer: "If you do not want this, ignore this mail and no snapshot is sent. The link works for seven days.",
    unsubscribeUrl: unsubscribeUrl(mailer, site, find(site) as Subscription),
  });
}

/** The subscription that a confirmation link is for. */
export function awaitingConfirmation(site: Site, { token, now }: { token: string; now: number }): Subscription {
  const found = site.subscriptions.find(({ pending }) =>
    pending?.tokenHash === hashToken(token) && pending.expires > now
  );
  if (!found) throw deadLink();
  return found;
}

export function confirm({ sites, clock }: Parts, siteId: string, token: string): Promise<Site> {
  return sites.update(siteId, (site) => {
    const asked = awaitingConfirmation(site, { token, now: clock() });
    const confirmed: Subscription = { address: asked.address, token: asked.token, since: clock() };
    return { ...site, subscriptions: site.subscriptions.map((each) => each === asked ? confirmed : each) };
  });
}

async function remove(
  { sites }: Parts,
  siteId: string,
  pick: (site: Site) => Subscription | undefined,
): Promise<void> {
  await sites.update(siteId, (site, write) => {
    const removed = pick(site);
    if (!removed) return site;
    write.delete(keys.mailed(siteId, removed.address));
    return { ...site, subscriptions: site.subscriptions.filter((each) => each !== removed) };
  });
}

export function removeSubscription(parts: Parts, { siteId, address, by }: Asked): Promise<void> {
  return remove(
    parts,
    siteId,
    (site) => requireRole(site, by, "admin").subscriptions.find((each) => each.address === address),
  );
}

/** Tells whether the link matched a subscription. */
export async function unsubscribe(parts: Parts, siteId: string, token: string): Promise<boolean> {
  const pick = (site: Site | undefined): Subscription | undefined =>
    site?.subscriptions.find((each) => sameToken(each.token, token));
  if (!pick(await parts.sites.get(siteId))) return false;
  await remove(parts, siteId, pick);
  return true;
}
