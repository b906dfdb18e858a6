import type { Archive } from "../archive/archive.ts";
import type { Carried } from "../days/carried.ts";
import { dayOfRow, type DayRow, listRows, partKeys, type StoredDay } from "../days/day_rows.ts";
import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import type { Settings } from "../settings/settings.ts";
import type { Site } from "../sites/site.ts";
import type { Store } from "../store.ts";
import { siteSubject, sumTotals } from "../subject.ts";
import { addDays, type Clock, type Day, dayOf, MINUTE } from "../util/calendar.ts";
import { type EachSiteParts, forEachSite } from "./each_site.ts";

export interface ArchivingParts extends EachSiteParts {
  store: Store;
  archive: Archive | undefined;
  settings: Settings;
  clock: Clock;
}

/** Days up to these need no more looking at. */
export interface ArchiveProgress {
  archived: Day;
  retired: Day;
}

/** Hits that came just before midnight are committed by then. */
const GRACE = 2 * MINUTE;
/** The last zone to end a day. Until it has, a site that changes its zone could go back to that day. */
const LAST_ZONE = "Etc/GMT+12";
const BEGINNING = "1969-12-31";

const earlier = (a: Day, b: Day): Day => a < b ? a : b;

/** Moves one site's closed days on: first to the archive, then out of KV. */
class SiteDays {
  readonly #parts: ArchivingParts;
  readonly #site: Site;
  readonly #signal: AbortSignal;

  constructor(parts: ArchivingParts, { site, signal }: { site: Site; signal: AbortSignal }) {
    this.#parts = parts;
    this.#site = site;
    this.#signal = signal;
  }

  async run(): Promise<void> {
    const { archive, settings: { retentionDays }, store: { db }, clock } = this.#parts;
    const lastClosedIn = (timeZone: string): Day => addDays(dayOf(clock() - GRACE, timeZone), -1);
    const [closed, final] = [lastClosedIn(this.#site.timeZone), lastClosedIn(LAST_ZONE)];
    const key = keys.archiveProgress(this.#site.id);
    const before = (await db.get<ArchiveProgress>(key)).value ?? { archived: BEGINNING, retired: BEGINNING };
    const after = { ...before };

    if (archive) {
      for await (const row of this.#rows(before.archived, closed)) {
        if (!row.value.archive) await this.#save(archive, row, (write, day) => write.set(row.key, day.row));
      }
      after.archived = final;
    }
    if (retentionDays !== undefined) {
      after.retired = earlier(addDays(closed, -Math.min(retentionDays, 20_000)), final);
      for await (const row of this.#rows(before.retired, after.retired)) {
        if (!row.value.evicted) await (archive ? this.#evict(archive, row) : this.#delete(row));
      }
    }
    if (after.archived !== before.archived || after.retired !== before.retired) {
      await this.#commit((write) => write.set(key, after));
    }
  }

  async *#rows(after: Day, through: Day): AsyncGenerator<Deno.KvEntry<DayRow>> {
    if (after >= through) return;
    const range = { startDate: addDays(after, 1), endDate: through };
    for await (const row of listRows(this.#parts.store.db, siteSubject(this.#site.id), range)) {
      this.#signal.throwIfAborted();
      yield row;
    }
  }

  /** A stub of the row stays, so that a report knows which object to read. */
  async #evict(archive: Archive, row: Deno.KvEntry<DayRow>): Promise<void> {
    await this.#save(archive, row, (write, day) => {
      for (const key of partKeys(siteSubject(this.#site.id), day.day, day.row.parts)) write.delete(key);
      write.set(row.key, { ...day.row, parts: [], evicted: true });
    });
  }

  /** Verifies the day's copy, and then commits what `then` writes, unless the day has changed. */
  async #save(
    archive: Archive,
    row: Deno.KvEntry<DayRow>,
    then: (write: Write, day: StoredDay) => void,
  ): Promise<void> {
    const { store, sites, log } = this.#parts;
    const day = await store.days.reread(siteSubject(this.#site.id), row, () => true);
    if (!day) return;
    const hash = await archive.save(this.#site.id, day);
    if (!hash) {
      return log("warn", "the archive has more of a day, so both copies stay", { site: this.#site.id, day: day.day });
    }
    const write = store.db.write().check({ key: row.key, versionstamp: day.versionstamp });
    then(write, { ...day, row: { ...day.row, archive: hash } });
    // The site may have been deleted, and its archive cleared, while this object was on its way.
    const site = await store.db.get(keys.site(this.#site.id));
    if (site.versionstamp !== null && await store.db.commit(write.check(site))) return;
    if (!await sites.get(this.#site.id)) await archive.removeSite(this.#site.id);
    throw new Error(`The site changed while ${day.day} was archived; the next run tries again`);
  }

  async #delete({ key }: Deno.KvEntry<DayRow>): Promise<void> {
    const { store: { db }, clock } = this.#parts;
    const subject = siteSubject(this.#site.id);
    await this.#commit(async (write) => {
      const [row, carried] = await Promise.all([db.get<DayRow>(key), db.get<Carried>(keys.carried(subject))]);
      if (row.versionstamp === null) return;
      const totals = sumTotals(carried.value ? [carried.value, row.value] : [row.value]);
      write.check(row).check(carried).delete(key).set(carried.key, { ...totals, day: dayOf(clock(), "UTC") });
      for (const part of partKeys(subject, dayOfRow(row), row.value.parts)) write.delete(part);
    });
  }

  /** Commits only while the site exists, so that a deleted one gets no key back. */
  async #commit(plan: (write: Write) => unknown): Promise<void> {
    await this.#parts.sites.update(this.#site.id, async (site, write) => {
      await plan(write);
      return site;
    });
  }
}

/** With neither `ARCHIVE_URL` nor `RETENTION_DAYS` it does nothing. */
export async function archiveDays(parts: ArchivingParts, signal: AbortSignal): Promise<void> {
  if (!parts.archive && parts.settings.retentionDays === undefined) return;
  await parts.store.folds.settle();
  await forEachSite(parts, signal, (site) => new SiteDays(parts, { site, signal }).run());
}
