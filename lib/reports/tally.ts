import { OTHER } from "../categories.ts";
import { compareText } from "../util/text.ts";

export interface Row {
  value: string;
  count: number;
}

/** What a value costs in memory beside its characters. */
const ENTRY_BYTES = 70;

/**
 * Sums one category's values over many days, in bounded memory. Anyone can send a thousand new values
 * a day, so past its budget a tally forgets its rarer half. It is then `lossy`: the values that it
 * kept are the frequent ones, and a `recount` of the same days makes their counts exact.
 */
export class Tally {
  readonly #budget: () => number;
  #counts = new Map<string, number>();
  #bytes = 0;
  #total = 0;
  #isClosed = false;
  lossy = false;

  /** `budget` gives the bytes that it may take now. */
  constructor(budget: () => number) {
    this.#budget = budget;
  }

  add(value: string, count: number): void {
    this.#total += count;
    const known = this.#counts.get(value);
    if (known === undefined) {
      if (this.#isClosed || value === OTHER) return;
      this.#bytes += ENTRY_BYTES + value.length;
    }
    this.#counts.set(value, (known ?? 0) + count);
    if (known === undefined && this.#bytes > this.#budget()) this.#forgetRarerHalf();
  }

  /** Starts again from zero, for the values that it has now and no others. */
  recount(): void {
    for (const value of this.#counts.keys()) this.#counts.set(value, 0);
    this.#total = 0;
    this.#isClosed = true;
  }

  /** The `limit` most frequent values, then all the rest as one row. */
  top(limit: number): Row[] {
    const least = Float64Array.from(this.#counts.values()).sort().at(-limit) ?? 0;
    const rows: Row[] = [];
    for (const [value, count] of this.#counts) if (count >= least && count > 0) rows.push({ value, count });
    rows.sort((a, b) => b.count - a.count || compareText(a.value, b.value)).splice(limit);
    const rest = rows.reduce((left, { count }) => left - count, this.#total);
    return rest > 0 ? [...rows, { value: OTHER, count: rest }] : rows;
  }

  #forgetRarerHalf(): void {
    const kept = [...this.#counts].sort((a, b) => b[1] - a[1]).slice(0, this.#counts.size / 2);
    this.#counts = new Map(kept);
    this.#bytes = kept.reduce((bytes, [value]) => bytes + ENTRY_BYTES + value.length, 0);
    this.lossy = true;
  }
}
