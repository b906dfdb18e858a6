// Turns a view into what every query of its page has in common.
import { EVENT, NONE } from "../categories.ts";
import { END_PAGES } from "../detail/block.ts";
import { type Answer, type Filter, LIMITS, type Query } from "../query/query.ts";
import { runQuery } from "../query/run.ts";
import { Problem } from "../util/problem.ts";
import { quote } from "../util/text.ts";
import { customCategories, isConversion, isOfSite } from "./categories.ts";
import { type Coverage, coverageOf } from "./coverage.ts";
import { type MetricName, percentOf, type Row } from "./metrics.ts";
import { isDeleted, type Span, spanOf } from "./period.ts";
import type { Board, Reading, View } from "./view.ts";

/** The categories that are added up unless another is chosen. */
const AMOUNT = /^(amount|revenue|price|value|total)$/i;

/** Passes every hit, and like any filter leaves out the days that have sums alone. */
const ALL_DETAIL: Filter = ["pageView", "not", []];

export interface Question {
  board: Board;
  span: Span;
  coverage: Coverage;
  /** The view's, and those of its goal. */
  filters: readonly Filter[];
  /** If the filters ask for a conversion: those that tell who could have converted. */
  audience: readonly Filter[] | undefined;
  sum: string | undefined;
  /** Whether this reader can filter these days, and so have their goals, funnels and sums. */
  canFilter: boolean;
  /** Runs a query of the span under the filters, unless `query` has its own. */
  ask(query: Partial<Query>): Promise<Answer>;
}

function filtersOf(board: Board, { filters, goal: name }: View): readonly Filter[] {
  if (filters.length === 0 && name === undefined) return [];
  if (!isOfSite(board)) throw new Problem(400, "CIDs and names keep daily sums alone, which cannot be filtered.");
  if (board.hidesDetail) {
    throw new Problem(
      403,
      "Only the members of this site can filter it, since a narrow filter shows one person's visit.",
    );
  }
  const goal = board.goals?.find((goal) => goal.name === name);
  if (name !== undefined && !goal) throw new Problem(400, `This site has no goal named ${quote(name)}.`);
  return [...filters, ...goal?.filters ?? []];
}

export async function questionOf(reading: Reading, board: Board, view: View): Promise<Question> {
  const filters = filtersOf(board, view);
  const span = await spanOf(reading, board, view.period);
  if (isDeleted(span)) throw new Problem(409, "These days are older than this service keeps, and have been deleted.");
  const coverage = await coverageOf(reading, board, span);
  const canFilter = coverage.hasDetail && !board.hidesDetail;
  const custom = canFilter ? customCategories(board) : [];
  const sum = custom.find((name) => view.sum === undefined ? AMOUNT.test(name) : name === view.sum);
  const others = view.filters.filter(([category, operator]) => !isConversion(category) || operator === "not");
  const { startDate, endDate } = span;
  return {
    board,
    span,
    coverage,
    filters,
    audience: others.length < filters.length ? [ALL_DETAIL, ...others] : undefined,
    sum,
    canFilter,
    ask: (query) =>
      runQuery(reading.history, board, { startDate, endDate, filters, sum, ...query }, { signal: reading.signal }),
  };
}

/** The figure that a list is ranked by: visitors, unless some of its days cannot tell them. */
export function leadOf({ coverage, filters }: Question, category: string): MetricName {
  if (!coverage.hasCounts || filters.length > 0 || END_PAGES.includes(category)) return "visitors";
  return isConversion(category) ? "hits" : "views";
}

/**
 * Whether a value is ranked with the others. Having none is no rival of theirs, except as the source of a visit:
 * among views, those without a source are mostly clicks within the site.
 */
export function isListed(question: Question, category: string, value: string): boolean {
  return value !== NONE || category === "trafficSource" && leadOf(question, category) === "visitors";
}

/** How a query asks for a list. */
export function listOf(
  question: Question,
  category: string,
  limit: number,
): { category: string; limit: number; rankBy: "visitors" | "hits" } {
  return { category, limit, rankBy: leadOf(question, category) === "visitors" ? "visitors" : "hits" };
}

/** Gives rows their conversion rates. */
export interface Rates {
  /** The visitors who could have reached a goal. */
  audience: number | null;
  /** The rows of a category in `answer`. A source's rate is of its own visitors, and an event's is of all. */
  rowsOf(category: string): Row[];
}

/** `lists` are the categories whose rows need a rate of their own when a conversion is asked for. */
export async function ratesOf(
  { audience: filters, coverage: { counted, imported }, ...question }: Question,
  { totals, breakdowns }: Answer,
  lists: ReturnType<typeof listOf>[],
): Promise<Rates> {
  const wider = lists.filter(({ category }) => !isConversion(category)).map((list) => ({
    ...list,
    limit: LIMITS.rows,
  }));
  const base = filters && await question.ask({ filters, sum: undefined, breakdowns: wider });
  const { visitors } = base?.totals ?? totals;
  // Days that cannot tell who converted must not thin the rate.
  const without = (lacking: number): number | null =>
    visitors !== null && question.filters.length === 0 ? visitors - lacking : visitors;
  const audience = without(counted.visitors + imported.visitors);
  return {
    audience,
    rowsOf(category): Row[] {
      const own = new Map(base?.breakdowns.get(category)?.map(({ value, visitors }) => [value, visitors]));
      const all = category === EVENT ? without(counted.visitors) : audience;
      return (breakdowns.get(category) ?? []).map((row) => ({
        ...row,
        rate: percentOf(row.visitors, isConversion(category) ? all : own.get(row.value)),
      }));
    },
  };
}
