import type { Folds } from "../fold/folds.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Subject } from "../subject.ts";
import type { DayRange } from "../util/calendar.ts";
import { unavailable } from "../util/problem.ts";
import {
  customCategories,
  dayOfRow,
  type DayRow,
  joinParts,
  listRows,
  type Part,
  partKeys,
  type StoredDay,
} from "./day_rows.ts";

type Wanted = (category: string) => boolean;

/** Days are read ahead until they have this many parts, which bounds memory and saves round trips. */
const PARTS_AHEAD = 100;

/** Reads a subject's days, each one consistent in itself while folds go on. */
export class Days {
  readonly #db: Db;
  readonly #folds: Folds;

  constructor(db: Db, folds: Folds) {
    this.#db = db;
    this.#folds = folds;
  }

  /** The days in `range` that have hits, oldest first, with all hits acknowledged before the call. */
  async *read(subject: Subject, range: DayRange, wanted: Wanted): AsyncGenerator<StoredDay> {
    await this.#folds.settle(subject);
    let rows: Deno.KvEntry<DayRow>[] = [];
    let parts = 0;
    for await (const row of listRows(this.#db, subject, range)) {
      rows.push(row);
      for (const [category, count] of row.value.parts) if (wanted(category)) parts += count;
      if (parts < PARTS_AHEAD) continue;
      yield* await this.#join(subject, rows, wanted);
      [rows, parts] = [[], 0];
    }
    yield* await this.#join(subject, rows, wanted);
  }

  /** Reads a day again that changed while it was read. Undefined if it is gone. */
  async reread(subject: Subject, stale: Deno.KvEntry<DayRow>, wanted: Wanted): Promise<StoredDay | undefined> {
    for (let attempt = 0; attempt < 20; attempt++) {
      await this.#folds.settle(subject);
      const row = await this.#db.get<DayRow>(stale.key);
      if (row.versionstamp === null) return undefined;
      const day = joinParts(row, await this.#db.getMany<Part>(this.#partKeys(subject, row, wanted)), wanted);
      if (day) return day;
    }
    throw unavailable(`The stats of ${dayOfRow(stale)} keep changing while they are read.`);
  }

  /** The custom categories that a site has used, by name. */
  async customCategories(subject: Subject): Promise<string[]> {
    await this.#folds.settle(subject);
    return await customCategories(this.#db, subject);
  }

  /** Frees a custom category's place. What was counted under it stays. */
  async releaseCategory(subject: Subject, name: string): Promise<void> {
    if (!(await this.customCategories(subject)).includes(name)) return;
    await this.#db.commit(this.#db.write().delete([...keys.categories(subject), name]));
  }

  async #join(subject: Subject, rows: Deno.KvEntry<DayRow>[], wanted: Wanted): Promise<StoredDay[]> {
    const partsByRow = rows.map((row) => this.#partKeys(subject, row, wanted));
    const parts = await this.#db.getMany<Part>(partsByRow.flat());
    const days: StoredDay[] = [];
    for (const [index, row] of rows.entries()) {
      const day = joinParts(row, parts.splice(0, partsByRow[index]?.length), wanted) ??
        await this.reread(subject, row, wanted);
      if (day) days.push(day);
    }
    return days;
  }

  #partKeys(subject: Subject, row: Deno.KvEntry<DayRow>, wanted: Wanted): Deno.KvKey[] {
    return partKeys(subject, dayOfRow(row), row.value.parts.filter(([category]) => wanted(category)));
  }
}
