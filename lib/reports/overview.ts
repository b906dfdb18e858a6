import { OTHER } from "../categories.ts";
import type { Store } from "../store.ts";
import { sumTotals, type Totals } from "../subject.ts";
import { addDays, type Clock, type Day, type DayRange } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";
import { quote } from "../util/text.ts";
import { todayOf } from "../util/today.ts";
import type { History } from "./history.ts";
import { previousRange, resolveRange } from "./range.ts";
import { buildReport, buildSeries, type Report } from "./report.ts";
import type { Source } from "./source.ts";

interface Parts {
  history: History;
  store: Store;
  clock: Clock;
}

export interface OverviewQuery extends Partial<DayRange> {
  /** A range that ends today, in place of the two dates. */
  days?: number;
  /** The one category to show, in depth. */
  category?: string;
}

/** All that a dashboard shows. */
export interface Overview {
  today: Day;
  report: Report;
  previous: Totals;
  lifetime: Totals;
  /** With a `category`: the daily counts of its top values. */
  series: Map<string, number[]> | undefined;
}

export const DEFAULT_DAYS = 30;
export const TOP_VALUES = 10;
const VALUES_IN_DEPTH = 100;

export async function loadOverview(
  { history, store, clock }: Parts,
  source: Source,
  { signal, ...query }: OverviewQuery & { signal?: AbortSignal },
): Promise<Overview> {
  const { subjects } = source;
  const { category, days = DEFAULT_DAYS } = query;
  if (category !== undefined && !source.categories.includes(category)) {
    throw new Problem(400, `There is no breakdown by ${quote(category)} here.`);
  }
  const today = todayOf(source, clock());
  const range = resolveRange(query.days ? { startDate: addDays(today, 1 - days) } : query, { today, days });
  const shown = category === undefined
    ? { categories: source.categories, limit: TOP_VALUES }
    : { categories: [category], limit: VALUES_IN_DEPTH };
  const [report, previous, lifetimes] = await Promise.all([
    buildReport(history, { ...range, subjects, categories: shown.categories }, { limit: shown.limit, signal }),
    buildReport(history, { ...previousRange(range), subjects, categories: [] }, { limit: 0, signal }),
    Promise.all(subjects.map((subject) => store.totals.read(subject))),
  ]);
  const overview = { today, report, previous, lifetime: sumTotals(lifetimes), series: undefined };
  if (category === undefined) return overview;
  const values = (report.breakdowns[category] ?? []).map(({ value }) => value).filter((value) => value !== OTHER).slice(
    0,
    TOP_VALUES,
  );
  return { ...overview, series: await buildSeries(history, { ...range, subjects }, { category, values, signal }) };
}
