import { MAX_VALUES_PER_DAY, OTHER } from "../categories.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Subject, Totals } from "../subject.ts";
import type { Day, DayRange } from "../util/calendar.ts";

/** One day of one subject. It is written in the same commit as its parts, or after them. */
export interface DayRow extends Totals {
  /** Each category's number of parts. */
  parts: [category: string, count: number][];
  /** The hash of the archive object that holds this day. */
  archive?: string;
  /** Set once the breakdowns have left KV for that object. */
  evicted?: true;
}

/** A run of a category's values, in the order in which they first came. */
export type Part = [value: string, count: number][];

/** This many of the longest values fit KV's 64 KiB, and all of a category's parts fit one commit. */
const VALUES_PER_PART = 80;

/** A row with its breakdowns, all as of one moment. */
export interface StoredDay {
  day: Day;
  row: DayRow;
  versionstamp: string;
  breakdowns: Map<string, Part>;
}

export function partKeys(subject: Subject, day: Day, parts: DayRow["parts"]): Deno.KvKey[] {
  const prefix = keys.parts(subject, day);
  return parts.flatMap(([category, count]) =>
    Array.from({ length: count }, (_, index) => [...prefix, category, index])
  );
}

/** Adds `counts` to a category's stored parts. Gives the parts that change, by index, and the new number of parts. */
export function addToParts(
  stored: Part[],
  counts: ReadonlyMap<string, number>,
): { changed: Map<number, Part>; count: number } {
  const rows = stored.flat();
  const places = new Map(rows.map(([value], index) => [value, index]));
  const changed = new Set<number>();
  for (const [sent, count] of counts) {
    const isFull = rows.length - (places.has(OTHER) ? 1 : 0) >= MAX_VALUES_PER_DAY;
    const value = isFull && !places.has(sent) ? OTHER : sent;
    const index = places.get(value) ?? rows.length;
    rows[index] = [value, (rows[index]?.[1] ?? 0) + count];
    places.set(value, index);
    changed.add(Math.floor(index / VALUES_PER_PART));
  }
  const parts = splitIntoParts(rows);
  return { changed: new Map([...parts.entries()].filter(([index]) => changed.has(index))), count: parts.length };
}

export function splitIntoParts(rows: Part): Part[] {
  const length = Math.ceil(rows.length / VALUES_PER_PART);
  return Array.from({ length }, (_, index) => rows.slice(index * VALUES_PER_PART, (index + 1) * VALUES_PER_PART));
}

/** The rows of the days in `range` that have any. */
export function listRows(db: Db, subject: Subject, range: DayRange): AsyncGenerator<Deno.KvEntry<DayRow>> {
  return db.list({ start: keys.day(subject, range.startDate), end: keys.day(subject, `${range.endDate}~`) }, 500);
}

export const dayOfRow = (row: Deno.KvEntry<DayRow>): Day => row.key.at(-1) as Day;

/**
 * Joins a row with the parts of the categories that are `wanted`. A fold or an eviction between the
 * two reads shows as a part that is newer than the row, or missing; then there is no result.
 */
export function joinParts(
  row: Deno.KvEntry<DayRow>,
  parts: Deno.KvEntryMaybe<Part>[],
  wanted: (category: string) => boolean,
): StoredDay | undefined {
  const breakdowns = new Map<string, Part>();
  let missing = 0;
  for (const [category, count] of row.value.parts) {
    if (!wanted(category)) continue;
    breakdowns.set(category, []);
    missing += count;
  }
  for (const part of parts) {
    const rows = breakdowns.get(part.key.at(-2) as string);
    if (!rows) continue;
    if (part.versionstamp === null || part.versionstamp > row.versionstamp) return undefined;
    rows.push(...part.value);
    missing--;
  }
  return missing === 0 ? { day: dayOfRow(row), row: row.value, versionstamp: row.versionstamp, breakdowns } : undefined;
}

export async function customCategories(db: Db, subject: Subject): Promise<string[]> {
  const entries = await Array.fromAsync(db.list({ prefix: keys.categories(subject) }));
  return entries.map(({ key }) => key.at(-1) as string);
}
