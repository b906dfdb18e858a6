import type { Subject, Totals } from "../subject.ts";
import { type Change, type FoldState, type JournalRecord, positionOf } from "./record.ts";

/** The journal's unfolded records, in memory, indexed for the questions that hits and reads ask. */
export class Tail {
  #folded = 0;
  #records: JournalRecord[] = [];
  #hits = 0;
  #visitors = new Set<string>();
  #changes = new Map<Subject, { seq: number; change: Change }[]>();

  /** The number of the last record that is gone from here because it is folded. */
  get folded(): number {
    return this.#folded;
  }

  get last(): number {
    return this.#folded + this.#records.length;
  }

  get records(): readonly JournalRecord[] {
    return this.#records;
  }

  get hits(): number {
    return this.#hits;
  }

  /** Takes the next record; one that it has already is ignored. */
  append(seq: number, record: JournalRecord): void {
    if (seq !== this.last + 1) return;
    this.#records.push(record);
    this.#hits += record.hits;
    for (const change of record.changes) {
      for (const visitor of change.visitors) this.#visitors.add(visitor);
      const changes = this.#changes.get(change.subject);
      if (changes) changes.push({ seq, change });
      else this.#changes.set(change.subject, [{ seq, change }]);
    }
  }

  dropThrough(seq: number): void {
    if (seq <= this.#folded) return;
    const kept = this.#records.slice(seq - this.#folded);
    this.#folded = seq;
    this.#records = [];
    this.#hits = 0;
    this.#visitors = new Set();
    this.#changes = new Map();
    for (const record of kept) this.append(this.last + 1, record);
  }

  /** A visitor's hash covers the subject and the day, so it is enough alone. */
  hasVisitor(visitor: string): boolean {
    return this.#visitors.has(visitor);
  }

  /** The number of the last record that changes `subject`, or 0. */
  lastChangeOf(subject: Subject): number {
    return this.#changes.get(subject)?.at(-1)?.seq ?? 0;
  }

  /** What the subject's counters lacked when the fold stood at `state`, which must not be before `folded`. */
  unfoldedTotals(subject: Subject, { done, open }: FoldState): Totals {
    const totals = { pageviews: 0, uniqueVisitors: 0 };
    for (const { seq, change } of this.#changes.get(subject) ?? []) {
      if (seq <= done || open && seq <= open.to && positionOf(change) <= open.after) continue;
      totals.pageviews += change.views;
      totals.uniqueVisitors += change.visitors.length;
    }
    return totals;
  }
}
