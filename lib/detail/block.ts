// A block holds all the hits of some of a day's visitors, in columns, sorted by visitor and time. So visitors,
// visits and funnels are counted with no set of hashes, and the figures of a day's blocks add up.
import { type CategoryValue, NONE } from "../categories.ts";
import { type Ints, unpackInts } from "./arrays.ts";
import { Texts, utf8 } from "./texts.ts";

/** A visit takes these from its first view. */
export const VISIT_COLUMNS: readonly string[] = [
  "utm_content",
  "utm_term",
  "utm_source",
  "utm_medium",
  "utm_campaign",
  "trafficSource",
  "trafficChannel",
  "referrer",
  "country",
  "browser",
  "os",
  "device",
];
/** An event takes these from the view before it. */
export const PAGE_COLUMNS: readonly string[] = ["pageView", "cid", "gateway"];
export const COLUMNS: readonly string[] = [...VISIT_COLUMNS, ...PAGE_COLUMNS, "event"];

/** The pages of a visit's first and last hit. They need no column. */
export const END_PAGES: readonly string[] = ["entryPage", "exitPage"];

export const isOfVisit = (category: string): boolean =>
  VISIT_COLUMNS.includes(category) || END_PAGES.includes(category);

/** Whether those that lack a value make the row `(none)`. */
export const hasNoneRow = (category: string): boolean => isOfVisit(category) || PAGE_COLUMNS.includes(category);

/** What an entry in the column of visits is. A loose hit belongs to no visit and no visitor, and has an entry to itself. */
export const KIND = { laterVisit: 0, firstVisit: 1, looseHit: 2 } as const;

/** The names of a block's sections. */
export const SECTION = {
  /** For each visit, its hits × 4 + its kind. */
  visits: "visits",
  seconds: "seconds",
  /** For each hit, the index of its hour × 2 + whether it is a view. */
  hits: "hits",
  values: (column: string): string => `${column} values`,
  codes: (column: string): string => `${column} codes`,
  /** All custom categories share one column, so that any number of names fits. Its values are `name NUL value`. */
  custom: "custom",
  /** For each code of that column, how many hits on from the code before its hit is. */
  customSteps: "custom steps",
} as const;

/** The sections that it takes to read these categories. */
export function sectionsFor(categories: Iterable<string>): Set<string> {
  const names = new Set<string>([SECTION.visits, SECTION.seconds, SECTION.hits]);
  for (const category of categories) {
    const column = END_PAGES.includes(category) ? "pageView" : COLUMNS.includes(category) ? category : SECTION.custom;
    names.add(SECTION.values(column)).add(SECTION.codes(column));
    if (column === SECTION.custom) names.add(SECTION.customSteps);
  }
  return names;
}

/** One category of a block. Code 0 is `(none)`. */
export interface Column {
  isOfVisit: boolean;
  values: Texts;
  /** The code of each visit, or of each hit. */
  codes: Ints;
}

const NONE_BYTES = utf8(NONE);

/** A column's values before any has come. */
export function onlyNone(): Texts {
  const values = new Texts();
  values.push(NONE_BYTES);
  return values;
}

/** Decodes each section when it is first needed. */
export class Block {
  readonly visitCount: number;
  /** Each visit's first hit, and then the number of hits. */
  readonly starts: Uint32Array;
  /** Each visit's visitor, counted from 1. A loose hit has 0. */
  readonly visitors: Uint32Array;
  readonly seconds: Ints;
  /** As in the section `hits`. */
  readonly hits: Uint8Array;
  readonly #section: (name: string) => Uint8Array | undefined;
  readonly #columns = new Map<string, Column>();
  #custom: { pairs: Texts; codes: Ints; steps: Ints } | undefined;

  /** `section` gives undefined for a column in which no hit has a value. */
  constructor(section: (name: string) => Uint8Array | undefined) {
    this.#section = section;
    const visits = this.#ints(SECTION.visits);
    const count = this.visitCount = visits.length;
    const starts = this.starts = new Uint32Array(count + 1);
    const visitors = this.visitors = new Uint32Array(count);
    for (let visit = 0, end = 0, visitor = 0; visit < count; visit++) {
      const entry = visits[visit]!;
      starts[visit + 1] = end += entry >> 2;
      visitor += entry & KIND.firstVisit;
      visitors[visit] = entry & KIND.looseHit ? 0 : visitor;
    }
    this.seconds = this.#ints(SECTION.seconds);
    this.hits = this.#ints(SECTION.hits) as Uint8Array;
  }

  column(category: string): Column {
    if (!COLUMNS.includes(category) && !END_PAGES.includes(category)) return this.#customColumn(category);
    let column = this.#columns.get(category);
    if (!column) {
      column = END_PAGES.includes(category) ? this.#endPages(category) : this.#storedColumn(category);
      this.#columns.set(category, column);
    }
    return column;
  }

  /** Each `name NUL value` of the custom categories, after `(none)`. */
  get customPairs(): Texts {
    return this.#customSections().pairs;
  }

  /** The custom values of each hit that has any. */
  customValues(): Map<number, CategoryValue[]> {
    const { pairs, codes, steps } = this.#customSections();
    const byHit = new Map<number, CategoryValue[]>();
    for (let at = 0, hit = 0; at < steps.length; at++) {
      const [category = "", value = ""] = pairs.text(codes[at]!).split("\0");
      hit += steps[at]!;
      byHit.set(hit, [...byHit.get(hit) ?? [], [category, value]]);
    }
    return byHit;
  }

  #ints(name: string): Ints {
    const bytes = this.#section(name);
    return bytes ? unpackInts(bytes) : new Uint8Array();
  }

  #values(column: string): Texts {
    const bytes = this.#section(SECTION.values(column));
    return bytes ? Texts.unpack(bytes) : onlyNone();
  }

  #storedColumn(category: string): Column {
    const values = this.#values(category), ofVisit = isOfVisit(category);
    const length = ofVisit ? this.visitCount : this.hits.length;
    const codes = values.size > 1 ? this.#ints(SECTION.codes(category)) : new Uint8Array(length);
    return { isOfVisit: ofVisit, values, codes };
  }

  #endPages(category: string): Column {
    const { values, codes: pages } = this.column("pageView");
    const { starts, visitCount } = this;
    const codes = new Uint32Array(visitCount);
    const last = category === "exitPage" ? 1 : 0;
    for (let visit = 0; visit < visitCount; visit++) codes[visit] = pages[starts[visit + last]! - last]!;
    return { isOfVisit: true, values, codes };
  }

  #customSections(): { pairs: Texts; codes: Ints; steps: Ints } {
    return this.#custom ??= {
      pairs: this.#values(SECTION.custom),
      codes: this.#ints(SECTION.codes(SECTION.custom)),
      steps: this.#ints(SECTION.customSteps),
    };
  }

  /** Not kept, since a query may name many. */
  #customColumn(category: string): Column {
    const { pairs, codes: pairCodes, steps } = this.#customSections();
    const prefix = utf8(`${category}\0`);
    const values = onlyNone();
    const codeOfPair = new Uint32Array(pairs.size);
    for (let pair = 1; pair < pairs.size; pair++) {
      if (!pairs.startsWith(pair, prefix)) continue;
      codeOfPair[pair] = values.push(pairs.bytes, pairs.starts[pair]! + prefix.length, pairs.starts[pair + 1]);
    }
    const codes = new Uint32Array(this.hits.length);
    for (let at = 0, hit = 0; at < steps.length; at++) {
      hit += steps[at]!;
      codes[hit] ||= codeOfPair[pairCodes[at]!]!;
    }
    return { isOfVisit: false, values, codes };
  }
}
