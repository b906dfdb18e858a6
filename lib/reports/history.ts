import type { Archive } from "../archive/archive.ts";
import { isBuiltIn, NONE } from "../categories.ts";
import type { Part, StoredDay } from "../days/day_rows.ts";
import type { Days } from "../days/days.ts";
import { splitSubject, type Subject, type Totals } from "../subject.ts";
import type { Day, DayRange } from "../util/calendar.ts";
import { unavailable } from "../util/problem.ts";

export interface DayStats extends Totals {
  date: Day;
  /** A value may stand twice in a category; its counts add up. */
  breakdowns: Map<string, Part>;
}

const OBJECTS_AHEAD = 8;

/** A subject's days, wherever they are kept. */
export class History {
  readonly #days: Days;
  readonly #archive: Archive | undefined;

  constructor(days: Days, archive: Archive | undefined) {
    this.#days = days;
    this.#archive = archive;
  }

  /** The days in `range` that have hits, oldest first. Each built-in category adds up to its day's views. */
  async *read(subject: Subject, range: DayRange, categories: readonly string[]): AsyncGenerator<DayStats> {
    const wanted = new Set(categories);
    let ahead: StoredDay[] = [];
    const complete = (): Promise<DayStats[]> => Promise.all(ahead.map((day) => this.#complete(subject, day, wanted)));
    for await (const day of this.#days.read(subject, range, (category) => wanted.has(category))) {
      if (ahead.push(day) < OBJECTS_AHEAD) continue;
      yield* await complete();
      ahead = [];
    }
    yield* await complete();
  }

  async #complete(subject: Subject, { day, row, breakdowns }: StoredDay, wanted: Set<string>): Promise<DayStats> {
    if (row.evicted && row.archive && wanted.size > 0) {
      if (!this.#archive) throw unavailable(`The breakdowns of ${day} are in the archive, and ARCHIVE_URL is not set.`);
      for (const { category, value, count } of await this.#archive.read(splitSubject(subject)[1], day, row.archive)) {
        if (!wanted.has(category)) continue;
        if (!breakdowns.has(category)) breakdowns.set(category, []);
        breakdowns.get(category)?.push([value, count]);
      }
    }
    for (const category of wanted) {
      const rows = breakdowns.get(category) ?? [];
      const rest = rows.reduce((left, [, count]) => left - count, row.pageviews);
      if (isBuiltIn(category) && rest > 0) breakdowns.set(category, [...rows, [NONE, rest]]);
    }
    return { date: day, pageviews: row.pageviews, uniqueVisitors: row.uniqueVisitors, breakdowns };
  }
}
