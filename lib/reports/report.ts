import { type Subject, sumTotals, type Totals } from "../subject.ts";
import { type Day, type DayRange, daysOf } from "../util/calendar.ts";
import type { DayStats, History } from "./history.ts";
import { type Row, Tally } from "./tally.ts";

export interface Report extends DayRange, Totals {
  days: ({ date: Day } & Totals)[];
  breakdowns: Record<string, Row[]>;
}

export interface ReportQuery extends DayRange {
  subjects: readonly Subject[];
  categories: readonly string[];
}

/** The memory that the tallies of all reports under way share, and the least that one gets. */
const BUDGET = { shared: 40_000_000, least: 1_000_000 };
let talliesUnderWay = 0;

const fairShare = (): number => Math.max(BUDGET.least, BUDGET.shared / talliesUnderWay);

async function* readAll(history: History, query: ReportQuery): AsyncGenerator<DayStats> {
  for (const subject of query.subjects) yield* history.days(subject, query, query.categories);
}

/** One report over all of `subjects`, with `limit` values a category. */
export async function buildReport(
  history: History,
  query: ReportQuery,
  { limit, budget = fairShare }: { limit: number; budget?: () => number },
): Promise<Report> {
  const { startDate, endDate, categories } = query;
  const tallies = new Map(categories.map((category) => [category, new Tally(budget)]));

  async function count(): Promise<Report["days"]> {
    const days = new Map(daysOf(query).map((date) => [date, { date, pageviews: 0, uniqueVisitors: 0 }]));
    for await (const stats of readAll(history, query)) {
      const day = days.get(stats.date);
      if (day) Object.assign(day, sumTotals([day, stats]));
      for (const [category, tally] of tallies) {
        tally.addAll(stats.breakdowns.get(category) ?? []);
      }
    }
    return [...days.values()];
  }

  talliesUnderWay += tallies.size;
  try {
    let days = await count();
    if (tallies.values().some((tally) => tally.lossy)) {
      for (const tally of tallies.values()) tally.recount();
      days = await count();
    }
    const breakdowns = Object.fromEntries([...tallies].map(([category, tally]) => [category, tally.top(limit)]));
    return { startDate, endDate, ...sumTotals(days), days, breakdowns };
  } finally {
    talliesUnderWay -= tallies.size;
  }
}

/** For each of one category's `values`, its count on every day of the range. */
export async function buildSeries(
  history: History,
  query: Omit<ReportQuery, "categories">,
  { category, values }: { category: string; values: readonly string[] },
): Promise<Map<string, number[]>> {
  const places = new Map(daysOf(query).map((date, index) => [date, index]));
  const series = new Map(values.map((value) => [value, new Array<number>(places.size).fill(0)]));
  for await (const stats of readAll(history, { ...query, categories: [category] })) {
    const place = places.get(stats.date) ?? 0;
    for (const [value, count] of stats.breakdowns.get(category) ?? []) {
      const counts = series.get(value);
      if (counts) counts[place] = (counts[place] ?? 0) + count;
    }
  }
  return series;
}
