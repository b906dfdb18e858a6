// The text of each file of a site's export, a piece at a time.
import { Buffer } from "node:buffer";
import { stringify } from "csv-stringify/sync";
import type { CategoryValue } from "../categories.ts";
import { addArchivedSums } from "../days/archived_sums.ts";
import type { Carried } from "../days/carried.ts";
import { closedForm } from "../days/closing.ts";
import type { WholeDay } from "../days/days.ts";
import type { Wanted } from "../days/sums.ts";
import { COLUMNS } from "../detail/block.ts";
import { type ClosedVisit, closedVisits } from "../detail/closed_visits.ts";
import type { DayDetail, DetailFile } from "../detail/day_detail.ts";
import { hoursOf, localTime } from "../detail/hours.ts";
import { keys } from "../kv/keys.ts";
import type { Site } from "../sites/site.ts";
import type { Store } from "../store.ts";
import { siteSubject, type Subject } from "../subject.ts";
import { addDays, type Day } from "../util/calendar.ts";
import { inGroups } from "../util/groups.ts";
import { memo } from "../util/memo.ts";
import { pace } from "../util/pace.ts";
import { bytesReader } from "../util/pieces.ts";
import { todayOf } from "../util/today.ts";
import { DETAIL, HEADERS, toCell, VALUE_FIGURES, VERSION, VISIT_SUMS } from "./layout.ts";

const ROWS_PER_PIECE = 200;
const [FIRST_DAY, LAST_DAY] = ["1970-01-01", "9999-12-31"];
const PLACES = new Map(COLUMNS.map((category, at) => [category, at]));

/** With a byte order mark, a spreadsheet knows that the text is UTF-8. */
const header = (names: string[]): string => stringify([names], { bom: true });

async function closedFile(detail: DayDetail, day: Day): Promise<DetailFile | undefined> {
  if (detail.chunkHits + detail.unfolded.length === 0) return detail.closed;
  return bytesReader(Buffer.concat(await Array.fromAsync(closedForm(detail, day))));
}

/** As CSV. Most values come again and again, and writing each anew would take most of an export's time. */
const written = memo((text) => stringify([[toCell(text)]], { eof: false }));

/** The cells of each hit from `kind` on, as CSV. */
function cellsOf(visit: ClosedVisit): string[] {
  const ofVisit = Array<string>(COLUMNS.length).fill("");
  for (const [category, value] of visit.values) ofVisit[PLACES.get(category) as number] = written(value);
  return visit.hits.map(({ isView, values }) => {
    const [cells, custom] = [[...ofVisit], [] as CategoryValue[]];
    for (const pair of values) {
      const place = PLACES.get(pair[0]);
      if (place === undefined) custom.push(pair);
      else cells[place] = written(pair[1]);
    }
    const json = custom.length > 0 ? written(JSON.stringify(Object.fromEntries(custom))) : "";
    return `${isView ? "view" : "event"},${cells.join(",")},${json}`;
  });
}

/** A day, and its hits if it has detail. */
type ExportedDay = WholeDay & { file?: DetailFile };

export class SiteFiles {
  readonly #store: Store;
  readonly #site: Site;
  readonly #subject: Subject;
  readonly #now: number;
  readonly #signal: AbortSignal;
  readonly #firstRecent: Day;
  /** The days that may still get hits. They are read once, so that the files agree on them. */
  #recent: ExportedDay[] = [];

  constructor(store: Store, { site, now, signal }: { site: Site; now: number; signal: AbortSignal }) {
    this.#store = store;
    this.#site = site;
    this.#subject = siteSubject(site.id);
    this.#now = now;
    this.#signal = signal;
    this.#firstRecent = addDays(todayOf(site, now), -1);
  }

  /** Await it before any file is read. */
  async readRecent(): Promise<void> {
    this.#recent = [];
    const range = { startDate: this.#firstRecent, endDate: LAST_DAY };
    for await (const day of this.#store.days.read(this.#subject, range, "all")) {
      const file = day.detail && await closedFile(day.detail, day.day);
      this.#recent.push({ ...day, file: file && bytesReader(await file.read(0, file.size)) });
    }
  }

  async *site(): AsyncGenerator<string> {
    const { name, url, timeZone, pageParams, goals, funnels } = this.#site;
    const { value } = await this.#store.db.get<Carried>(keys.carried(this.#subject));
    const carried = value ? { pageviews: value.pageviews, uniqueVisitors: value.uniqueVisitors } : undefined;
    const head = { pinstats: "export", version: VERSION, created: new Date(this.#now) };
    yield `${JSON.stringify({ ...head, name, url, timeZone, pageParams, goals, funnels, carried }, null, 2)}\n`;
  }

  async *days(): AsyncGenerator<string> {
    yield header(HEADERS.days);
    for await (const { day, pageviews, uniqueVisitors, row, detail } of this.#days(new Set())) {
      const kept = detail && (detail.isPartial ? DETAIL.partial : DETAIL.whole);
      const visitSums = VISIT_SUMS.map((figure) => row.visitSums?.[figure]);
      yield stringify([[day, pageviews, uniqueVisitors, ...visitSums, kept, detail?.timeZone]]);
    }
  }

  async *sums(): AsyncGenerator<string> {
    yield header(HEADERS.sums);
    for await (const whole of this.#days("all")) {
      await addArchivedSums(this.#store.archive, { ...whole, subject: this.#subject }, "all");
      for (const [category, rows] of whole.sums) {
        for (const group of inGroups(rows, ROWS_PER_PIECE)) {
          await pace(this.#signal);
          yield group.map(([value, count, weight, figures]) => {
            const numbers = [count, weight === count ? "" : weight, ...VALUE_FIGURES.map((name) => figures?.[name])];
            return `${whole.day},${written(category)},${written(value)},${numbers.join(",")}\n`;
          }).join("");
        }
      }
    }
  }

  async *hits(): AsyncGenerator<string> {
    yield header(HEADERS.hits);
    for await (const { day, detail, file: held } of this.#days(new Set())) {
      const file = held ?? (detail && await closedFile(detail, day));
      if (file && detail) yield* this.#hitsOn(day, { file, timeZone: detail.timeZone });
    }
  }

  async *#hitsOn(day: Day, { file, timeZone }: { file: DetailFile; timeZone: string }): AsyncGenerator<string> {
    const hours = hoursOf(day, timeZone).map((time) => localTime(time, timeZone));
    const rows: string[] = [];
    let number = 0;
    for await (const visit of closedVisits(file)) {
      const ofVisit = visit.visitor === 0 ? ",," : `${visit.visitor},${++number},${visit.seconds}`;
      for (const [index, cells] of cellsOf(visit).entries()) {
        const hour = hours[visit.hits[index]?.hour ?? 0] ?? hours.at(-1);
        if (rows.push(`${day},${hour},${ofVisit},${cells}\n`) < ROWS_PER_PIECE) continue;
        await pace(this.#signal);
        yield rows.splice(0).join("");
      }
    }
    yield rows.join("");
  }

  async *#days(wanted: Wanted): AsyncGenerator<ExportedDay> {
    const range = { startDate: FIRST_DAY, endDate: addDays(this.#firstRecent, -1) };
    yield* this.#store.days.read(this.#subject, range, wanted);
    yield* this.#recent;
  }
}
