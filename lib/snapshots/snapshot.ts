// A day, a week or a month of a site, beside the one before.
import type { Answer } from "../query/query.ts";
import { percentChange } from "../reports/range.ts";
import type { Period, Site } from "../sites/site.ts";
import { addDays, type Day, type DayRange } from "../util/calendar.ts";
import { countOf, formatCount } from "../util/text.ts";
import { type Ask, hasDetail, listsOf } from "./digest.ts";
import { periodBefore, periodPhrase, rangeLabel, UNITS } from "./periods.ts";
import type { Content, Figure } from "./site_mail.tsx";

interface Measure {
  label: string;
  /** Undefined where the days do not have it. */
  of(answer: Answer): number | undefined;
  format(value: number): string;
  /** By default, in percent. */
  change?(now: number, before: number): string;
}

const visitsOf = (answer: Answer): number | undefined => hasDetail(answer) ? answer.totals.visits ?? 0 : undefined;

function perVisit(answer: Answer, figure: "bounces" | "seconds"): number | undefined {
  const visits = visitsOf(answer);
  return visits ? (answer.totals[figure] ?? 0) / visits : undefined;
}

function duration(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole}s` : `${Math.floor(whole / 60)}m ${whole % 60}s`;
}

function pointsApart(now: number, before: number): string {
  const points = Math.round(100 * now) - Math.round(100 * before);
  return `${points > 0 ? "+" : points < 0 ? "−" : ""}${countOf(Math.abs(points), "point")}`;
}

const MEASURES: Measure[] = [
  { label: "Visitors", of: ({ totals }) => totals.visitors ?? 0, format: formatCount },
  { label: "Visits", of: visitsOf, format: formatCount },
  { label: "Views", of: ({ totals }) => totals.pageviews ?? 0, format: formatCount },
  {
    label: "Bounce rate",
    of: (answer) => perVisit(answer, "bounces"),
    format: (share) => `${Math.round(100 * share)}%`,
    change: pointsApart,
  },
  { label: "Visit duration", of: (answer) => perVisit(answer, "seconds"), format: duration },
];

function figuresOf(now: Answer, before: Answer | undefined): Figure[] {
  return MEASURES.flatMap(({ label, of, format, change = percentChange }) => {
    const [value, earlier] = [of(now), before && of(before)];
    if (value === undefined) return [];
    return [{ label, value: format(value), change: earlier === undefined ? undefined : change(value, earlier) }];
  });
}

function comparisonWith(before: Answer | undefined, unit: string): string {
  if (!before) return `The ${unit} before is no longer kept.`;
  return before.totals.visitors ? `Compared with the ${unit} before.` : `The ${unit} before had no visitors.`;
}

export interface Asked {
  period: Period;
  range: DayRange;
  /** The last day that retention has deleted. Such days would read as zeros. */
  deleted: Day;
}

/** `range` has to end after `deleted`. */
export async function snapshotOf(ask: Ask, site: Site, { period, range: whole, deleted }: Asked): Promise<Content> {
  const isCut = whole.startDate <= deleted;
  const range = isCut ? { ...whole, startDate: addDays(deleted, 1) } : whole;
  const previous = periodBefore(period, whole.startDate);
  const now = await ask(range);
  const before = previous.startDate > deleted ? await ask(previous) : undefined;
  return {
    subject: `${site.name}: ${countOf(now.totals.pageviews ?? 0, "view")} ${periodPhrase(period, range)}`,
    about: rangeLabel(range),
    figures: figuresOf(now, before),
    comparison: isCut ? "Earlier days are no longer kept." : comparisonWith(before, UNITS[period]),
    lists: await listsOf(ask, site, range, now),
  };
}
