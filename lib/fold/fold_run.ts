import { isBuiltIn, MAX_CUSTOM_CATEGORIES } from "../categories.ts";
import { addToParts, customCategories, type DayRow, type Part, partKeys } from "../days/day_rows.ts";
import { type Fold, foldOf, type Journal } from "../journal/journal.ts";
import { type FoldState, type JournalRecord, type LoggedView, positionOf, VISIT_LOG_AGE } from "../journal/record.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import { textBytes } from "../kv/values.ts";
import type { Write } from "../kv/write.ts";
import type { Subject } from "../subject.ts";
import type { Clock, Day } from "../util/calendar.ts";
import { compareText } from "../util/text.ts";

/** A fold's records are deleted in its last commit, which holds 1,000 mutations. */
export const MAX_FOLD_RECORDS = 900;

const PARTS_PER_READ = 300;
const DAYS_PER_READ = 100;

/** All that a fold adds to one day of one subject. */
interface DayDelta {
  position: string;
  subject: Subject;
  day: Day;
  views: number;
  visitors: string[];
  expires: number;
  counts: Map<string, Map<string, number>>;
  visits: LoggedView[];
}

function mergeRecords(records: readonly JournalRecord[]): DayDelta[] {
  const deltas = new Map<string, DayDelta>();
  for (const change of records.flatMap((record) => record.changes)) {
    const position = positionOf(change);
    let delta = deltas.get(position);
    if (!delta) {
      const { subject, day } = change;
      delta = { position, subject, day, views: 0, visitors: [], expires: 0, counts: new Map(), visits: [] };
      deltas.set(position, delta);
    }
    delta.views += change.views;
    delta.visitors.push(...change.visitors);
    delta.expires = Math.max(delta.expires, change.expires);
    if (change.visits) delta.visits.push(...change.visits);
    for (const [category, value] of change.values) {
      let counts = delta.counts.get(category);
      if (!counts) delta.counts.set(category, counts = new Map());
      counts.set(value, (counts.get(value) ?? 0) + 1);
    }
  }
  return [...deltas.values()].sort((a, b) => compareText(a.position, b.position));
}

let steps = 0;

/** Another instance has moved the fold. */
class Overtaken extends Error {}

/**
 * Folds a run of journal records into counters, days and visitor keys. Each commit checks the fold's
 * state and moves it, so no step is applied twice, and any instance can go on from where one stopped.
 */
export class FoldRun {
  readonly #db: Db;
  readonly #journal: Journal;
  readonly #clock: Clock;
  readonly #records: readonly JournalRecord[];
  readonly #open: NonNullable<FoldState["open"]>;
  #fold: Fold;
  #write: Write;

  constructor(
    { db, journal, clock }: { db: Db; journal: Journal; clock: Clock },
    { by, maxHits }: { by: string; maxHits: number },
  ) {
    this.#db = db;
    this.#journal = journal;
    this.#clock = clock;
    this.#fold = journal.fold;
    this.#write = db.write();
    const { done, open } = this.#fold.state;
    const { records } = journal.tail;
    let count = 0;
    for (let hits = 0; count < Math.min(records.length, MAX_FOLD_RECORDS) && hits < maxHits; count++) {
      hits += records[count]?.hits ?? 0;
    }
    this.#open = { to: done + count, after: "", partial: [], ...structuredClone(open), by, step: 0 };
    this.#records = records.slice(0, this.#open.to - done);
  }

  /** Resolves when the records are folded, or another instance has taken over. */
  async run(): Promise<void> {
    try {
      const deltas = mergeRecords(this.#records).filter(({ position }) => position > this.#open.after);
      for (let at = 0; at < deltas.length; at += DAYS_PER_READ) {
        await this.#foldDays(deltas.slice(at, at + DAYS_PER_READ));
      }
      if (this.#write.mutations + this.#records.length > MAX_FOLD_RECORDS) await this.#flush();
      for (let seq = this.#fold.state.done + 1; seq <= this.#open.to; seq++) this.#write.delete(keys.record(seq));
      await this.#flush({ isLast: true });
    } catch (error) {
      if (!(error instanceof Overtaken)) throw error;
    }
  }

  async #foldDays(deltas: DayDelta[]): Promise<void> {
    const rows = await this.#db.getMany<DayRow>(deltas.map(({ subject, day }) => keys.day(subject, day)));
    const waiting = deltas.map((delta, index) => {
      const row = rows[index]?.value ?? { pageviews: 0, uniqueVisitors: 0, parts: [] };
      const touched = row.parts.filter(([category]) => delta.counts.has(category));
      return { delta, row, partKeys: partKeys(delta.subject, delta.day, touched) };
    });
    while (waiting.length > 0) {
      let size = 0;
      const end = waiting.findIndex((day) => (size += day.partKeys.length) >= PARTS_PER_READ);
      const days = waiting.splice(0, end < 0 ? waiting.length : end + 1);
      const parts = await this.#db.getMany<Part>(days.flatMap((day) => day.partKeys));
      for (const { delta, row, partKeys } of days) {
        await this.#storeKeys(delta);
        await this.#storeCounts(delta, row, parts.splice(0, partKeys.length));
      }
    }
  }

  /** Visitor keys and visits can be written twice without harm, so the state does not track them. */
  async #storeKeys({ subject, day, visitors, expires, visits }: DayDelta): Promise<void> {
    const now = this.#clock();
    const prefix = keys.visitors(subject);
    // In key order, a commit touches fewer pages of the store.
    for (const visitor of expires > now ? visitors.sort() : []) {
      this.#write.set([...prefix, day, visitor], true, { expireIn: expires - now });
      if (this.#write.full) await this.#flush();
    }
    for (const visit of visits) {
      this.#write.set([...keys.visits(subject), visit.id], visit, { expireIn: visit.timestamp + VISIT_LOG_AGE - now });
      if (this.#write.full) await this.#flush();
    }
  }

  async #storeCounts(delta: DayDelta, row: DayRow, parts: Deno.KvEntryMaybe<Part>[]): Promise<void> {
    const { subject, day, views, visitors } = delta;
    const open = this.#open;
    let custom: Set<string> | undefined;
    for (const [category, counts] of delta.counts) {
      if (open.partial.some(([written]) => written === category)) continue;
      if (!isBuiltIn(category)) {
        custom ??= await this.#customCategories(subject);
        if (!custom.has(category)) {
          if (custom.size >= MAX_CUSTOM_CATEGORIES) continue;
          custom.add(category);
          this.#write.set([...keys.categories(subject), category], true);
        }
      }
      const stored = parts.filter(({ key }) => key.at(-2) === category).map(({ value }) => value ?? []);
      const { changed, count } = addToParts(stored, counts);
      let bytes = 0;
      for (const part of changed.values()) for (const [value] of part) bytes += textBytes(value) + 18;
      if (!this.#write.hasRoomFor(bytes)) await this.#flush();
      for (const [index, part] of changed) this.#write.set([...keys.parts(subject, day), category, index], part);
      open.partial.push([category, count]);
      if (this.#write.full) await this.#flush();
    }

    const next: DayRow = {
      pageviews: row.pageviews + views,
      uniqueVisitors: row.uniqueVisitors + visitors.length,
      parts: [...new Map([...row.parts, ...open.partial])],
      // A day that changes has to be archived again, unless the archive holds what has left KV.
      ...row.evicted && { archive: row.archive, evicted: true },
    };
    this.#write.set(keys.day(subject, day), next);
    if (views > 0) this.#write.sum(keys.views(subject), views);
    if (visitors.length > 0) this.#write.sum(keys.uniques(subject), visitors.length);
    open.after = delta.position;
    open.partial = [];
    if (this.#write.full) await this.#flush();
  }

  async #customCategories(subject: Subject): Promise<Set<string>> {
    // The subject's previous day may have added some in this very write.
    if (this.#write.mutations > 0 && this.#open.after.startsWith(`${subject} `)) await this.#flush();
    return new Set(await customCategories(this.#db, subject));
  }

  async #flush({ isLast } = { isLast: false }): Promise<void> {
    const open = { ...structuredClone(this.#open), step: ++steps };
    const state: FoldState = isLast ? { done: open.to } : { done: this.#fold.state.done, open };
    const write = this.#write.check({ key: keys.fold, versionstamp: this.#fold.versionstamp }).set(keys.fold, state);
    const versionstamp = await this.#db.commit(write);
    // A commit that is lost may have lost to itself, applied and then sent again by the KV client.
    this.#fold = versionstamp ? { state, versionstamp } : foldOf(await this.#db.get(keys.fold));
    const stored = this.#fold.state.open;
    if (!versionstamp && (stored?.by !== open.by || stored.step !== open.step)) throw new Overtaken();
    this.#journal.noteFold(this.#fold);
    this.#write = this.#db.write();
  }
}
