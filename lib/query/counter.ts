// The one place that decides what answers a day: its sums, what was summed when it closed, or its hits.
import { unpackInts } from "../detail/arrays.ts";
import { Block } from "../detail/block.ts";
import type { BlockEntry, ClosedFile } from "../detail/closed_file.ts";
import type { DayDetail } from "../detail/day_detail.ts";
import { countByHour, MAX_HOURS, PAGEVIEWS, ROW, totalsOf, VISITORS } from "../detail/figures.ts";
import { hoursOf } from "../detail/hours.ts";
import { openBlocks } from "../detail/open_blocks.ts";
import { unpackHead } from "../detail/summary.ts";
import { isSite } from "../subject.ts";
import { pace } from "../util/pace.ts";
import { Breakdown } from "./breakdown.ts";
import type { DayNeeds, OpenedDay } from "./days.ts";
import { addGiven, addRow, bitOf, figuresAt, knownInDetail } from "./known.ts";
import { type Answer, DEFAULT_ROWS, type Query, type QuerySource } from "./query.ts";
import type { Rows } from "./rows.ts";
import { Scan } from "./scan.ts";
import { Series } from "./series.ts";
import { SummedLists } from "./summed_lists.ts";

export interface CounterOptions {
  signal?: AbortSignal;
  /** The bytes that the rows of all lists may take now. */
  budget: () => number;
}

/** What one day adds. */
interface DayCount {
  totals: Float64Array;
  hours?: Float64Array;
  known: number;
  /** The lists that have its views and events from its sums. */
  summed: Set<Rows>;
}

/** Counts days into the answer of one query. Only lists can need more than one pass over them. */
export class Counter {
  readonly #source: QuerySource;
  readonly #query: Query;
  readonly #options: CounterOptions;
  readonly #scan: Scan;
  readonly #series: Series | undefined;
  readonly #breakdowns: Map<string, Breakdown>;
  readonly #summed: SummedLists | undefined;
  readonly #totals = new Float64Array(ROW);
  readonly #inDetail: number;
  readonly #isFiltered: boolean;
  readonly #days = { withDetail: 0, without: 0, partial: 0 };
  #known = 0;
  #isFirstPass = true;

  constructor(source: QuerySource, query: Query, options: CounterOptions) {
    const { interval, breakdowns = [], limit = DEFAULT_ROWS, rankBy = "visitors", filters = [] } = query;
    this.#source = source;
    this.#query = query;
    this.#options = options;
    this.#scan = new Scan(query, options.signal);
    this.#series = interval && new Series(query, interval, source.timeZone);
    const listed = limit > 0 ? breakdowns : [];
    const fromSums = query.fromSums || !source.subjects.some(isSite);
    this.#summed = fromSums ? new SummedLists(filters.length > 0 ? [] : listed, { limit, ...options }) : undefined;
    this.#breakdowns = new Map((fromSums ? [] : listed).map((name) => [name, new Breakdown(name, { limit, rankBy })]));
    this.#inDetail = knownInDetail(query.sum !== undefined);
    this.#isFiltered = filters.length > 0;
  }

  /** What the next pass reads, or undefined if the answer is whole. */
  get needs(): DayNeeds | undefined {
    const lists = this.#lists;
    const summed = this.#summed?.categories ?? (this.#isFiltered ? [] : lists.map(({ rows }) => rows.category));
    if (!this.#isFirstPass && lists.length + summed.length === 0) return undefined;
    if (this.#summed) return { summed, detail: "none" };
    return { summed, detail: this.#mustScan || lists.some(({ usesHeads }) => !usesHeads) ? "hits" : "index" };
  }

  async addDay(day: OpenedDay): Promise<void> {
    const detail = this.#summed ? undefined : day.detail;
    const count: DayCount = { totals: new Float64Array(ROW), known: 0, summed: new Set() };
    await pace(this.#options.signal);
    if (!this.#isFiltered && (!detail || detail.isPartial)) await this.#addSums(day, count);
    if (detail) await this.#addDetail(day, detail, count);
    if (!this.#isFirstPass) return;
    if (!this.#isFiltered) {
      // Sums have every hit, also of a day whose detail has not.
      count.totals[VISITORS] = count.totals[PAGEVIEWS] = 0;
      const given = { ...detail ? {} : day.visitSums, visitors: day.uniqueVisitors, pageviews: day.pageviews };
      count.known |= addGiven(count.totals, 0, given);
    }
    addRow(this.#totals, 0, count.totals);
    this.#known |= count.known;
    this.#series?.addDay(day.date, count);
    this.#days[detail ? "withDetail" : "without"]++;
    if (detail?.isPartial) this.#days.partial++;
  }

  endPass(): void {
    this.#isFirstPass = false;
    this.#summed?.endPass();
    for (const breakdown of this.#breakdowns.values()) breakdown.endPass();
  }

  get answer(): Answer {
    const { withDetail, without, partial } = this.#days;
    const hasDetail = withDetail > 0 || without === 0 && this.#source.keepsDetail === true;
    const ofDetail = hasDetail ? this.#inDetail : 0;
    const known = this.#known | ofDetail | (this.#isFiltered ? 0 : bitOf(VISITORS) | bitOf(PAGEVIEWS));
    const { goalFigures, reached } = this.#scan;
    return {
      totals: figuresAt(this.#totals, 0, known),
      series: this.#series?.list(known) ?? [],
      breakdowns: new Map([...this.#breakdowns].map(([category, { list }]) => [category, list])),
      unlisted: new Map(),
      ...this.#summed?.lists,
      goals: (this.#query.goals ?? []).map((_, index) => figuresAt(goalFigures, index * ROW, ofDetail)),
      funnels: reached.map((steps) => steps.map((visitors) => ({ visitors: hasDetail ? visitors : null }))),
      daysWithoutDetail: without,
      daysWithPartialDetail: partial,
    };
  }

  get #lists(): { rows: Rows; usesHeads: boolean }[] {
    return [...this.#breakdowns.values()].flatMap(({ rows, usesHeads }) => rows ? [{ rows, usesHeads }] : []);
  }

  get #mustScan(): boolean {
    return !this.#scan.fitsSummary || this.#isFirstPass && this.#scan.hasConversions;
  }

  async #addSums(day: OpenedDay, count: DayCount): Promise<void> {
    await this.#summed?.addDay(day);
    for (const { rows } of this.#lists) {
      const values = day.breakdowns.get(rows.category);
      if (!values?.length) continue;
      await pace(this.#options.signal);
      rows.addSums(values);
      count.summed.add(rows);
      this.#keepBudget();
    }
  }

  async #addDetail({ date, closed }: OpenedDay, detail: DayDetail, count: DayCount): Promise<void> {
    const { signal } = this.#options;
    count.known = this.#inDetail;
    if (this.#series?.isHourly) count.hours = new Float64Array(MAX_HOURS * ROW);
    const lists = this.#lists.map(({ rows }) => rows);
    for (const rows of lists) rows.known |= this.#inDetail;
    for (const entry of closed?.entries ?? []) await this.#addClosed(closed!, entry, count);
    if (detail.chunkHits + detail.unfolded.length === 0) return;
    for await (const sections of openBlocks(detail, { hours: hoursOf(date, this.#source.timeZone), signal })) {
      await this.#addBlock(new Block((name) => sections.get(name)), lists, count);
    }
  }

  async #addClosed(file: ClosedFile, entry: BlockEntry, count: DayCount): Promise<void> {
    const { totals, hours, heads, hasAllHeads } = entry.summary;
    const toScan: Rows[] = [];
    for (const { rows, usesHeads } of this.#lists) {
      const head = heads.get(rows.category);
      const isInHead = (head !== undefined || hasAllHeads) && usesHeads && !count.summed.has(rows);
      if (!isInHead || !this.#scan.fitsSummary) toScan.push(rows);
      else if (head) rows.addHead(unpackHead(head));
    }
    this.#keepBudget();
    if (this.#mustScan || toScan.length > 0) {
      const sections = this.#scan.sections(toScan.map(({ category }) => category));
      return this.#addBlock(await file.block(entry, sections), toScan, count);
    }
    addRow(count.totals, 0, totals);
    if (count.hours) unpackInts(hours).forEach((figure, at) => count.hours![at]! += figure);
  }

  async #addBlock(block: Block, lists: readonly Rows[], count: DayCount): Promise<void> {
    const selection = await this.#scan.count(block, { withConversions: this.#isFirstPass });
    if (selection.visits.length === 0) return;
    addRow(count.totals, 0, totalsOf(selection));
    if (count.hours) countByHour(selection).forEach((figure, at) => count.hours![at]! += figure);
    for (const rows of lists) {
      await pace(this.#options.signal);
      rows.addSelection(selection, { countsHits: !count.summed.has(rows) });
      this.#keepBudget();
    }
  }

  #keepBudget(): void {
    while (true) {
      let memory = 0, largest: Rows | undefined;
      for (const { rows } of this.#breakdowns.values()) {
        memory += rows?.memory ?? 0;
        if (rows && rows.memory > (largest?.memory ?? 0) && rows.to - rows.from > 1) largest = rows;
      }
      if (!largest || memory <= this.#options.budget()) return;
      largest.halve();
    }
  }
}
