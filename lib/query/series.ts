import { MAX_HOURS, ROW } from "../detail/figures.ts";
import { hoursOf, localTime } from "../detail/hours.ts";
import { addDays, type Day, type DayRange, daysOf } from "../util/calendar.ts";
import { addRow, figuresAt } from "./known.ts";
import type { Answer, Interval } from "./query.ts";

/** A week begins on Monday. */
export function startOf(day: Day, interval: Interval): Day {
  if (interval === "week") return addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
  return interval === "month" ? `${day.slice(0, 8)}01` : day;
}

/** The figures of every point of a range. */
export class Series {
  readonly isHourly: boolean;
  readonly #starts: string[] = [];
  /** Each day's points. */
  readonly #points = new Map<Day, { first: number; count: number }>();
  readonly #figures: Float64Array;
  /** For each point, the figures that its days have, or undefined if it has no day with hits. */
  readonly #known: (number | undefined)[] = [];

  constructor(range: DayRange, interval: Interval, timeZone: string) {
    this.isHourly = interval === "hour";
    for (const day of daysOf(range)) {
      const starts = this.isHourly
        ? hoursOf(day, timeZone).map((time) => localTime(time, timeZone))
        : [startOf(day, interval)];
      if (starts[0] !== this.#starts.at(-1)) this.#starts.push(...starts);
      this.#points.set(day, { first: this.#starts.length - starts.length, count: starts.length });
    }
    this.#figures = new Float64Array(this.#starts.length * ROW);
  }

  /** `totals` is a row, and `hours` a row for each hour, if the day has those. */
  addDay(day: Day, { totals, hours, known }: { totals: Float64Array; hours?: Float64Array; known: number }): void {
    const { first, count } = this.#points.get(day)!;
    for (let point = first; point < first + count; point++) {
      this.#known[point] = (this.#known[point] ?? 0) | (this.isHourly && !hours ? 0 : known);
    }
    if (!this.isHourly) return addRow(this.#figures, first * ROW, totals);
    // A day that was closed in another zone may have had more hours.
    for (let hour = 0; hours && hour < MAX_HOURS; hour++) {
      addRow(this.#figures, (first + Math.min(hour, count - 1)) * ROW, hours, hour * ROW);
    }
  }

  /** A point without hits has 0 in the figures that are `known` of the range. */
  list(known: number): Answer["series"] {
    return this.#starts.map((start, point) => ({
      start,
      ...figuresAt(this.#figures, point * ROW, this.#known[point] ?? known),
    }));
  }
}
