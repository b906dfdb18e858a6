import { hash } from "node:crypto";
import type { Archive } from "../archive/archive.ts";
import type { Users } from "../auth/users.ts";
import { keys } from "../kv/keys.ts";
import { type Mailer, MailRefused } from "../mail/mailer.ts";
import type { History } from "../reports/history.ts";
import { previousRange } from "../reports/range.ts";
import { buildReport } from "../reports/report.ts";
import { type Snapshot, snapshotMail } from "../reports/snapshot.tsx";
import type { Settings } from "../settings/settings.ts";
import { sitePath } from "../sites/paths.ts";
import type { Site, Subscription } from "../sites/site.ts";
import { isGivenUp, type Progress } from "../sites/deliveries.ts";
import { unsubscribeUrl } from "../sites/subscriptions.ts";
import type { Store } from "../store.ts";
import { siteSubject } from "../subject.ts";
import { addDays, type Clock, DAY, type Day, HOUR, MINUTE } from "../util/calendar.ts";
import { todayOf } from "../util/today.ts";
import type { ArchiveProgress } from "./archiving.ts";
import { type EachSiteParts, forEachSite } from "./each_site.ts";

export interface SnapshotParts extends EachSiteParts {
  store: Store;
  users: Users;
  history: History;
  archive: Archive | undefined;
  mailer: Mailer | undefined;
  settings: Settings;
  clock: Clock;
}

/** After downtime, this many days are made up for. Older ones would be noise. */
const CATCH_UP_DAYS = 3;
const TOP_VALUES = 5;

/** The next run tries again, and later tries wait ever longer, since a dead address should not be hammered. */
const retryDelay = (failures: number): number => Math.min(12 * HOUR, (2 ** (failures - 1) - 1) * 15 * MINUTE);

/** Undefined for a day that retention has deleted, which would read as zeros. */
async function snapshotOf(
  { history, settings, store, archive }: SnapshotParts,
  site: Site,
  day: Day,
): Promise<Snapshot | undefined> {
  const deleted = archive
    ? ""
    : (await store.db.get<ArchiveProgress>(keys.archiveProgress(site.id))).value?.retired ?? "";
  if (day <= deleted) return undefined;
  const query = { subjects: [siteSubject(site.id)], startDate: day, endDate: day };
  const dashboard = `${settings.publicUrl}${sitePath(site.id)}?startDate=${day}&endDate=${day}`;
  return {
    siteName: site.name,
    report: await buildReport(history, { ...query, categories: ["pageView", "referrer"] }, { limit: TOP_VALUES }),
    dayBefore: addDays(day, -1) <= deleted
      ? undefined
      : await buildReport(history, { ...query, ...previousRange(query), categories: [] }, { limit: 0 }),
    dashboardUrl: settings.headless ? undefined : dashboard,
  };
}

interface Delivery {
  site: Site;
  subscription: Subscription;
  mailer: Mailer;
  signal: AbortSignal;
}

/** A disabled user gets no snapshot: not at their address, nor at one that they asked for and is no one else's. */
async function isSuspended({ users }: SnapshotParts, { address, by }: Subscription): Promise<boolean> {
  const userId = (await users.byEmail(address))?.id ?? by;
  return userId !== undefined && await users.isDisabled(userId);
}

/** A day is recorded after its mail is sent, so a crash between the two repeats the mail, with the same id. */
async function mailDueDays(parts: SnapshotParts, { site, subscription, mailer, signal }: Delivery): Promise<void> {
  const { address, token, since } = subscription;
  if (since === undefined) return;
  const now = parts.clock();
  const key = keys.mailed(site.id, address);
  let progress = (await parts.store.db.get<Progress>(key)).value ??
    { through: addDays(todayOf(site, since), -1), failures: 0, retryAt: 0 };
  const today = todayOf(site, now);
  if (progress.retryAt > now || progress.through >= addDays(today, -1) || isGivenUp(progress)) return;
  if (await isSuspended(parts, subscription)) return;

  const isSubscribed = (current: Site | undefined): boolean =>
    !!current?.subscriptions.some((each) => each.token === token);
  const record = (next: Progress): Promise<Site> =>
    parts.sites.update(site.id, (current, write) => {
      if (isSubscribed(current)) write.set(key, progress = next);
      return current;
    });

  for (let day = addDays(today, -CATCH_UP_DAYS); day < today && !signal.aborted; day = addDays(day, 1)) {
    const snapshot = day > progress.through && await snapshotOf(parts, site, day);
    if (!snapshot) continue;
    const mail = snapshotMail(snapshot, {
      to: address,
      id: hash("sha256", `${token} ${day}`).slice(0, 32),
      unsubscribeUrl: unsubscribeUrl(mailer, site, subscription),
    });
    if (!isSubscribed(await parts.sites.get(site.id))) return;
    await mailer.send(mail).catch(async (error: unknown) => {
      const failures = progress.failures + 1;
      await record(
        error instanceof MailRefused
          ? { through: day, failures: 0, refusals: (progress.refusals ?? 0) + 1, retryAt: now + DAY - HOUR }
          : { ...progress, failures, retryAt: now + retryDelay(failures) },
      );
      throw error;
    });
    await record({ through: day, failures: 0, retryAt: 0 });
  }
}

/** Mails each confirmed address the days that have ended in its site's time zone since its last mail. */
export async function sendSnapshots(parts: SnapshotParts, signal: AbortSignal): Promise<void> {
  const { mailer } = parts;
  if (!mailer) return;
  await forEachSite(parts, signal, async (site) => {
    const errors: unknown[] = [];
    for (const subscription of site.subscriptions) {
      await mailDueDays(parts, { site, subscription, mailer, signal }).catch((error: unknown) => errors.push(error));
    }
    if (errors.length > 0) throw errors[0];
  });
}
