import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import { MINUTE } from "../util/calendar.ts";

/** One commit's share of a minute. It outlives the journal record, so it also tells who made that commit. */
interface RateRecord {
  commit: string;
  ids: number[];
}

/** Counts by non-zero id. A busy minute has a million ids, for which a `Map` needs three times the memory. */
class Counts {
  #ids = new Float64Array(1024);
  #counts = new Uint32Array(1024);
  #size = 0;

  get(id: number): number {
    return this.#counts[this.#slot(id)] ?? 0;
  }

  add(id: number, count: number): void {
    const slot = this.#slot(id);
    if (this.#ids[slot] === 0) this.#size++;
    this.#ids[slot] = id;
    this.#counts[slot] = (this.#counts[slot] ?? 0) + count;
    if (this.#size > this.#ids.length * 0.8) this.#grow();
  }

  /** Ids are salted hashes, so their low bits are spread evenly and nobody can aim at a slot. */
  #slot(id: number): number {
    const mask = this.#ids.length - 1;
    let slot = id & mask;
    while (this.#ids[slot] !== 0 && this.#ids[slot] !== id) slot = (slot + 1) & mask;
    return slot;
  }

  #grow(): void {
    const [ids, counts] = [this.#ids, this.#counts];
    this.#ids = new Float64Array(ids.length * 2);
    this.#counts = new Uint32Array(ids.length * 2);
    this.#size = 0;
    ids.forEach((id, slot) => id !== 0 && this.add(id, counts[slot] ?? 0));
  }
}

/** The hits counted in one minute, by subject and address: a copy of that minute's records in KV. */
export class RateWindow {
  readonly minute: number;
  readonly #db: Db;
  readonly #counts = new Counts();
  #seq = 0;

  constructor(db: Db, minute: number) {
    this.#db = db;
    this.minute = minute;
  }

  count(id: number): number {
    return this.#counts.get(id);
  }

  /** Reads what other instances have counted, up to journal record `seq`. */
  async catchUp(seq: number): Promise<void> {
    if (seq <= this.#seq) return;
    const range = { start: keys.rate(this.minute, this.#seq + 1), end: keys.rate(this.minute, seq + 1) };
    for await (const { key, value } of this.#db.list<RateRecord>(range, 500)) {
      this.note(key.at(-1) as number, value.ids);
    }
    this.#seq = seq;
  }

  /** Takes in the ids of journal record `seq`, which follows those taken so far. */
  note(seq: number, ids: readonly number[]): void {
    for (const id of ids) this.#counts.add(id, 1);
    this.#seq = seq;
  }

  /** Adds a commit's record to its write. The extra minute is for late commits and clocks that lag. */
  store(write: Write, record: RateRecord, at: { seq: number; now: number }): void {
    write.set(keys.rate(this.minute, at.seq), record, { expireIn: (this.minute + 2) * MINUTE - at.now });
  }

  /** The id of the commit that appended journal record `seq` in this minute, if any did. */
  async commitAt(seq: number): Promise<string | undefined> {
    return (await this.#db.get<RateRecord>(keys.rate(this.minute, seq))).value?.commit;
  }
}
