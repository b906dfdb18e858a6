import type { Folds } from "../fold/folds.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Metrics } from "../metrics.ts";
import type { Subject } from "../subject.ts";
import { Batcher } from "../util/batcher.ts";
import { type Clock, DAY, MINUTE } from "../util/calendar.ts";
import { Admission } from "./admission.ts";
import { type Hit, type Limits, shareOfRecord, type Verdict } from "./hit.ts";
import { type Head, type Journal, refuseWhileRestoring } from "./journal.ts";
import { RateWindow } from "./rate_window.ts";
import type { Change } from "./record.ts";

export interface WriterOptions extends Limits {
  /** Hits in one commit. */
  maxBatch?: number;
  /** Hits that may wait for a commit; the next gets a 503. */
  maxQueue?: number;
}

interface Parts {
  db: Db;
  journal: Journal;
  folds: Folds;
  metrics: Metrics;
  clock: Clock;
}

const MAX_KNOWN_SUBJECTS = 20_000;

/**
 * Visitor keys outlive their day by 30 s, for hits that are still being committed, and then go over the
 * next 15 minutes in the order in which they came: KV deletes all that is due in one transaction.
 */
function visitorExpiry(dayEnds: number, now: number): number {
  return dayEnds + 30_000 + Math.round(Math.max(0, DAY - (dayEnds - now)) / 100);
}

/** Group commit: decides a batch of hits against the journal's head, and appends it as one record. */
export class Writer {
  readonly #parts: Parts;
  readonly #limits: Limits;
  readonly #batcher: Batcher<Hit, Verdict>;
  #window: RateWindow | undefined;
  /** Subjects that exist, as long as the head is `#knownAt`: any other commit may have erased one. */
  readonly #known = new Set<Subject>();
  #knownAt: string | null = null;

  constructor(parts: Parts, options: WriterOptions) {
    this.#parts = parts;
    this.#limits = options;
    this.#batcher = new Batcher((hits, batch) => this.#commit(hits, batch), {
      timeout: parts.db.timeout,
      maxWaiting: options.maxQueue ?? 4096,
      maxItems: options.maxBatch ?? 200,
      share: shareOfRecord,
    });
  }

  /** Resolves to `counted` only once the hit is committed. */
  count(hit: Hit): Promise<Verdict> {
    return shareOfRecord(hit) > 1 ? Promise.resolve("too_large") : this.#batcher.add(hit);
  }

  idle(): Promise<void> {
    return this.#batcher.idle();
  }

  async #commit(hits: Hit[], batch: { late: boolean }): Promise<Verdict[]> {
    const { journal, folds, metrics } = this.#parts;
    if (folds.behind) await folds.fold();
    const began = performance.now();
    const verdicts = await journal.contend((head) => this.#attempt(hits, head, batch));
    const counted = verdicts.filter((verdict) => verdict === "counted").length;
    if (counted > 0) {
      metrics.commitHits.observe(counted);
      metrics.commitSeconds.observe((performance.now() - began) / 1000);
      folds.schedule();
    }
    return verdicts;
  }

  async #attempt(hits: Hit[], head: Head, batch: { late: boolean }): Promise<Verdict[] | undefined> {
    const { db, journal, clock } = this.#parts;
    refuseWhileRestoring(journal.fold);
    const now = clock();
    const minute = Math.floor(now / MINUTE);
    const window = this.#window?.minute === minute ? this.#window : this.#window = new RateWindow(db, minute);
    if (head.versionstamp !== this.#knownAt || this.#known.size > MAX_KNOWN_SUBJECTS) this.#known.clear();
    await window.catchUp(head.seq);

    const { rateLimitPerMin } = this.#limits;
    const hopeful = hits.filter(({ rateId }) => rateId === undefined || window.count(rateId) < rateLimitPerMin);
    const admission = new Admission(this.#limits, now);
    const [newVisitors] = await Promise.all([
      this.#newVisitors(hopeful),
      admission.read(db, hopeful.filter((hit) => !this.#known.has(hit.subject))),
    ]);

    const changes = new Map<string, Change>();
    const rateIds: number[] = [];
    const rates = new Map<number, number>();
    let counted = 0;
    const verdicts = hits.map((hit): Verdict => {
      const { rateId, subject, day, visitor } = hit;
      const rate = rateId === undefined ? 0 : rates.get(rateId) ?? window.count(rateId);
      if (rate >= rateLimitPerMin) return "rate_limit";
      const verdict = this.#known.has(subject) ? "counted" : admission.admit(hit);
      if (verdict !== "counted") return verdict;
      counted++;
      if (rateId !== undefined) {
        rates.set(rateId, rate + 1);
        rateIds.push(rateId);
      }
      let change = changes.get(day + subject);
      if (!change) {
        change = { subject, day, views: 0, visitors: [], expires: visitorExpiry(hit.dayEnds, now), values: [] };
        changes.set(day + subject, change);
      }
      if (visitor !== undefined) change.views++;
      if (visitor !== undefined && newVisitors.delete(visitor)) change.visitors.push(visitor);
      change.values.push(...hit.values);
      if (hit.visit) (change.visits ??= []).push(hit.visit);
      return verdict;
    });

    if (batch.late) throw new Error("These hits have had their 503, so they must not count");
    const write = db.write();
    if (counted === 0) return await journal.commit(head, write) && verdicts;
    const seq = head.seq + 1;
    const id = crypto.randomUUID();
    admission.store(write);
    window.store(write, { commit: id, ids: rateIds }, { seq, now });
    const record = { hits: counted, changes: [...changes.values()] };
    // A commit that throws may still arrive, so it is never made again: its hits get a 503.
    const next = await journal.commit(head, write, record);
    // One that is lost may have lost to itself, applied and then sent again by the KV client.
    if (!next) return await window.commitAt(seq) === id ? verdicts : undefined;
    window.note(seq, rateIds);
    for (const subject of admission.existing) this.#known.add(subject);
    this.#knownAt = next.versionstamp;
    return verdicts;
  }

  /** The tail is asked before KV: a fold moves visitors the other way round, so none is missed in between. */
  async #newVisitors(hits: Hit[]): Promise<Set<string>> {
    const asked = new Map<string, Deno.KvKey>();
    for (const { subject, day, visitor } of hits) {
      if (visitor === undefined || this.#parts.journal.tail.hasVisitor(visitor)) continue;
      asked.set(visitor, [...keys.visitors(subject), day, visitor]);
    }
    const entries = await this.#parts.db.getMany([...asked.values()]);
    return new Set([...asked.keys()].filter((_, index) => entries[index]?.versionstamp === null));
  }
}
