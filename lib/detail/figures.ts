// Counts what a selection keeps. A row of figures is `ROW` numbers in a Float64Array.
import { scratch } from "./arrays.ts";
import type { Column } from "./column.ts";
import type { Selection } from "./selection.ts";
import type { Texts } from "./texts.ts";

export const FIGURES = ["visitors", "visits", "pageviews", "events", "bounces", "seconds", "sum"] as const;
export type Figure = (typeof FIGURES)[number];

export const VISITORS = 0, VISITS = 1, PAGEVIEWS = 2, EVENTS = 3, BOUNCES = 4, SECONDS = 5, SUM = 6;
export const ROW = FIGURES.length;

/** A day has at most this many hours, when its clocks go back. */
export const MAX_HOURS = 27;

/** Rows to count into. */
export interface Target {
  /** It may be replaced by a longer array while `rowOf` is asked. */
  readonly figures: Float64Array;
  /** Where the row of a value begins in `figures`. */
  rowOf(values: Texts, code: number): number;
}

/** What the counting of one column works with. */
interface Work {
  figures: Float64Array;
  /** The code of each kept visit, or of each kept hit. */
  codes: Uint32Array;
  rowOfCode: Uint32Array;
  /** Zeros, one for each code. */
  seen: Uint32Array;
  countsHits: boolean;
}

function amountOf({ amounts, hits }: Selection, from: number, to: number): number {
  let sum = 0;
  if (amounts) { for (let at = from; at < to; at++) sum += amounts[hits[at]!]!; }
  return sum;
}

export function totalsOf(selection: Selection): Float64Array {
  const { block: { starts, visitors, seconds }, visits, hits, views } = selection;
  let visitorCount = 0, visitCount = 0, viewCount = 0, bounces = 0, length = 0;
  for (let index = 0, last = 0; index < visits.length; index++) {
    const visit = visits[index]!, visitor = visitors[visit]!;
    viewCount += views[index]!;
    if (visitor === 0) continue;
    if (visitor !== last) visitorCount++;
    last = visitor;
    visitCount++;
    if (starts[visit + 1]! - starts[visit]! === 1) bounces++;
    length += seconds.at(visit);
  }
  const sum = amountOf(selection, 0, hits.length);
  return Float64Array.of(visitorCount, visitCount, viewCount, hits.length - viewCount, bounces, length, sum);
}

/** Adds what is kept to the rows of its values in `column`. Without `countsHits`, views and events are left out. */
export function countRows(selection: Selection, column: Column, target: Target, countsHits = true): void {
  const { isOfVisit, values } = column, { size } = values;
  const kept = isOfVisit ? selection.visits : selection.hits;
  const room = scratch(2 * size + kept.length);
  const rowOfCode = room.subarray(0, size), seen = room.subarray(size, 2 * size), codes = room.subarray(2 * size);
  for (let at = 0; at < kept.length; at++) rowOfCode[codes[at] = column.codeAt(kept[at]!)] = 1;
  for (let code = 0; code < size; code++) if (rowOfCode[code]) rowOfCode[code] = target.rowOf(values, code);
  (isOfVisit ? countByVisit : countByHit)(selection, { figures: target.figures, codes, rowOfCode, seen, countsHits });
}

/** Adds each visit to the row of its code. */
function countByVisit(selection: Selection, { figures, codes, rowOfCode, seen: lastVisitor, countsHits }: Work): void {
  const { block: { starts, visitors, seconds }, visits, ends, views, amounts } = selection;
  for (let index = 0, from = 0; index < visits.length; from = ends[index++]!) {
    const visit = visits[index]!, visitor = visitors[visit]!, code = codes[index]!, row = rowOfCode[code]!;
    if (countsHits) {
      figures[row + PAGEVIEWS]! += views[index]!;
      figures[row + EVENTS]! += ends[index]! - from - views[index]!;
    }
    if (amounts) figures[row + SUM]! += amountOf(selection, from, ends[index]!);
    if (visitor === 0) continue;
    figures[row + VISITORS]! += +(lastVisitor[code] !== visitor);
    lastVisitor[code] = visitor;
    figures[row + VISITS]!++;
    figures[row + BOUNCES]! += +(starts[visit + 1]! - starts[visit]! === 1);
    figures[row + SECONDS]! += seconds.at(visit);
  }
}

/** Adds each hit to the row of its code, and each visit once to every row in which it has a hit. */
function countByHit(selection: Selection, { figures, codes, rowOfCode, seen, countsHits }: Work): void {
  const { block: { starts, visitors, seconds, isView }, visits, hits, ends, amounts } = selection;
  // The last visit that each code was in, plus one. Since a visitor's visits follow each other, it tells of both.
  const lastVisit = seen;
  for (let index = 0, at = 0; index < visits.length; index++) {
    const visit = visits[index]!, visitor = visitors[visit]!, end = ends[index]!;
    const bounces = +(starts[visit + 1]! - starts[visit]! === 1), length = seconds.at(visit);
    for (; at < end; at++) {
      const hit = hits[at]!, code = codes[at]!, row = rowOfCode[code]!, last = lastVisit[code]!;
      if (countsHits) figures[row + EVENTS - isView.at(hit)]!++;
      if (amounts) figures[row + SUM]! += amounts[hit]!;
      if (visitor === 0 || last === visit + 1) continue;
      if (last === 0 || visitors[last - 1] !== visitor) figures[row + VISITORS]!++;
      lastVisit[code] = visit + 1;
      figures[row + VISITS]!++;
      figures[row + BOUNCES]! += bounces;
      figures[row + SECONDS]! += length;
    }
  }
}

/** A row for each hour. A visitor counts in every hour in which they have a kept hit, and a visit in its first. */
export function countByHour(selection: Selection): Float64Array {
  const { block: { starts, visitors, seconds, isView, hours }, visits, hits, ends, amounts } = selection;
  const figures = new Float64Array(MAX_HOURS * ROW);
  const lastVisitor = new Uint32Array(MAX_HOURS);
  for (let index = 0, at = 0; index < visits.length; index++) {
    const visit = visits[index]!, visitor = visitors[visit]!;
    if (visitor !== 0) {
      const row = hours.at(hits[at]!) * ROW;
      figures[row + VISITS]!++;
      figures[row + BOUNCES]! += +(starts[visit + 1]! - starts[visit]! === 1);
      figures[row + SECONDS]! += seconds.at(visit);
    }
    for (; at < ends[index]!; at++) {
      const hit = hits[at]!, hour = hours.at(hit), row = hour * ROW;
      figures[row + EVENTS - isView.at(hit)]!++;
      if (amounts) figures[row + SUM]! += amounts[hit]!;
      if (visitor === 0 || lastVisitor[hour] === visitor) continue;
      lastVisitor[hour] = visitor;
      figures[row + VISITORS]!++;
    }
  }
  return figures;
}

/** Orders rows by visitors, then views, then events, the most first. */
export function compareRows(figures: Float64Array, a: number, b: number): number {
  return figures[b + VISITORS]! - figures[a + VISITORS]! || figures[b + PAGEVIEWS]! - figures[a + PAGEVIEWS]! ||
    figures[b + EVENTS]! - figures[a + EVENTS]!;
}

/** The first `limit` of the numbers below `count` that `isCandidate`, in the order of `compare`. */
export function topOf(
  count: number,
  { limit, isCandidate, compare }: {
    limit: number;
    isCandidate: (id: number) => boolean;
    compare: (a: number, b: number) => number;
  },
): number[] {
  const top: number[] = [];
  let worst: number | undefined;
  for (let id = 0; id < count; id++) {
    if (!isCandidate(id) || worst !== undefined && compare(id, worst) > 0) continue;
    if (top.push(id) < 2 * limit) continue;
    top.sort(compare).length = limit;
    worst = top.at(-1);
  }
  return top.sort(compare).slice(0, limit);
}
