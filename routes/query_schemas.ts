// A query, and the goals and funnels that a site saves, as requests hold them.
import * as v from "valibot";
import { isBuiltIn, MAX_CATEGORY_LENGTH, MAX_VALUE_LENGTH } from "../lib/categories.ts";
import { END_PAGES } from "../lib/detail/block.ts";
import { type Filter, INTERVALS, LIMITS, OPERATORS } from "../lib/query/query.ts";
import { name, rangeFields } from "./schemas.ts";

type Schema<T> = v.GenericSchema<unknown, T>;

function listOf<T>(item: Schema<T>, { least = 0, most, noun }: { least?: number; most: number; noun: string }) {
  const message = least > 0 ? `must hold ${least} to ${most} ${noun}` : `can hold at most ${most} ${noun}`;
  return v.pipe(v.array(item), v.minLength(least, message), v.maxLength(most, message));
}

const NO_CATEGORY = `must be a category's name, of 1 to ${MAX_CATEGORY_LENGTH} characters`;
const category = v.pipe(
  v.string(),
  v.trim(),
  v.minLength(1, NO_CATEGORY),
  v.maxLength(MAX_CATEGORY_LENGTH, NO_CATEGORY),
  v.check((text) => !/\p{Cc}/u.test(text), NO_CATEGORY),
);

/** As in a hit, a number or a boolean stands for its text. */
const value = v.pipe(
  v.union([v.string(), v.number(), v.boolean()]),
  v.transform(String),
  v.maxLength(MAX_VALUE_LENGTH, `can have at most ${MAX_VALUE_LENGTH} characters`),
);

const condition = [
  category,
  v.picklist(OPERATORS),
  listOf(value, { least: 1, most: LIMITS.values, noun: "values" }),
] as const;

export const filter: Schema<Filter> = v.pipe(
  v.tupleWithRest(condition, v.literal("visit")),
  v.maxLength(4, "can hold at most 4 elements"),
  v.description('A category, an operator, values, and optionally "visit".'),
  v.transform(([category, operator, values, scope]): Filter =>
    scope ? [category, operator, values, scope] : [category, operator, values]
  ),
);

const steps = listOf(v.strictTuple(condition), { least: LIMITS.leastSteps, most: LIMITS.steps, noun: "steps" });
const ROWS = `must be a whole number from 0 to ${LIMITS.rows}`;

export const queryBody = v.strictObject({
  ...rangeFields,
  filters: v.optional(listOf(filter, { most: LIMITS.filters, noun: "filters" })),
  interval: v.optional(v.picklist(INTERVALS)),
  breakdowns: v.optional(listOf(category, { most: LIMITS.breakdowns, noun: "categories" })),
  limit: v.optional(v.pipe(v.number(), v.integer(ROWS), v.minValue(0, ROWS), v.maxValue(LIMITS.rows, ROWS))),
  sum: v.optional(v.pipe(
    category,
    v.check((name) => !isBuiltIn(name) && !END_PAGES.includes(name), "must name a custom category"),
  )),
  funnel: v.optional(steps),
});

/** They are part of the site's record, which is one KV value and is read for every hit. */
const MAX_SAVED_LENGTH = 6000;

function saved<T extends { name: string }>(item: Schema<T>, bounds: { most: number; noun: string }): Schema<T[]> {
  return v.pipe(
    listOf(item, bounds),
    v.check((all) => new Set(all.map(({ name }) => name)).size === all.length, "cannot hold one name twice"),
    v.check(
      (all) => JSON.stringify(all).length <= MAX_SAVED_LENGTH,
      `can take at most ${MAX_SAVED_LENGTH} characters as JSON`,
    ),
  );
}

/** The fields of a site that hold queries. */
export const savedFields = {
  goals: saved(
    v.strictObject({ name, filters: listOf(filter, { least: 1, most: LIMITS.filters, noun: "filters" }) }),
    { most: LIMITS.goals, noun: "goals" },
  ),
  funnels: saved(v.strictObject({ name, steps }), { most: LIMITS.funnels, noun: "funnels" }),
};
