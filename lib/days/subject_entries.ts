import type { Entry } from "../backup/file.ts";
import { keys, parseDataKey } from "../kv/keys.ts";
import { type Subject, sumTotals, type Totals } from "../subject.ts";
import type { Day } from "../util/calendar.ts";
import { dayOfRow, type DayRow, joinParts, type Part, splitIntoParts } from "./day_rows.ts";
import type { Days } from "./days.ts";

const all = (): boolean => true;

/**
 * Turns one subject's keys, which come in key order while folds go on, into entries that agree with
 * each other: each day is whole, and the counters are made from the days instead of being copied.
 */
export class SubjectEntries {
  readonly subject: Subject;
  readonly #days: Days;
  /** Rows sort before parts, so they wait here for theirs. */
  readonly #rows = new Map<Day, Deno.KvEntry<DayRow>>();
  #parts: Deno.KvEntry<Part>[] = [];
  #partsDay: Day = "";
  #totals: Totals | undefined;

  constructor(subject: Subject, days: Days) {
    this.subject = subject;
    this.#days = days;
  }

  async take(entry: Deno.KvEntry<unknown>): Promise<Entry[]> {
    const { key, value } = entry;
    const { kind, day } = parseDataKey(key);
    switch (kind) {
      case "views":
      case "visitors":
        return [];
      case "day":
        this.#rows.set(day, entry as Deno.KvEntry<DayRow>);
        return [];
      case "top": {
        const finished = this.#partsDay === day ? [] : await this.#finishParts();
        this.#partsDay = day;
        this.#parts.push(entry as Deno.KvEntry<Part>);
        return finished;
      }
      case "carried":
        this.#add(value as Totals);
    }
    return [{ key, value }];
  }

  async *finish(): AsyncGenerator<Entry> {
    yield* await this.#finishParts();
    for (const row of this.#rows.values()) yield* await this.#finishDay(row, []);
    if (!this.#totals) return;
    yield { key: keys.views(this.subject), count: this.#totals.pageviews };
    yield { key: keys.uniques(this.subject), count: this.#totals.uniqueVisitors };
  }

  #add(totals: Totals): void {
    this.#totals = sumTotals(this.#totals ? [this.#totals, totals] : [totals]);
  }

  async #finishParts(): Promise<Entry[]> {
    const parts = this.#parts;
    this.#parts = [];
    // Parts without a row are of a day whose first fold came after the rows were read.
    const row = this.#rows.get(this.#partsDay);
    return row ? await this.#finishDay(row, parts) : [];
  }

  async #finishDay(row: Deno.KvEntry<DayRow>, parts: Deno.KvEntry<Part>[]): Promise<Entry[]> {
    this.#rows.delete(dayOfRow(row));
    const day = joinParts(row, parts, all) ?? await this.#days.reread(this.subject, row, all);
    if (!day) return [];
    this.#add(day.row);
    const prefix = keys.parts(this.subject, day.day);
    // The row comes last, since a part that is newer than its row reads as a fold under way.
    return [
      ...[...day.breakdowns].flatMap(([category, rows]) =>
        splitIntoParts(rows).map((value, index) => ({ key: [...prefix, category, index], value }))
      ),
      { key: row.key, value: day.row },
    ];
  }
}
