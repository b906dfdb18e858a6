import { randomBytes } from "node:crypto";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import { type Clock, type Day, dayOf, endOfDay, MINUTE } from "../util/calendar.ts";

/** One day of a time zone, and the secret that its visitors are hashed with. */
export interface Salt {
  day: Day;
  ends: number;
  secret: string;
}

const CLOCK_SKEW = 5 * MINUTE;

/** Each time zone has one salt key, so the new day's salt overwrites the old. */
export class Salts {
  readonly #db: Db;
  readonly #clock: Clock;
  readonly #cache = new Map<string, { ends: number; salt: Promise<Salt> }>();

  constructor(db: Db, clock: Clock) {
    this.#db = db;
    this.#clock = clock;
  }

  today(timeZone: string): Promise<Salt> {
    const now = this.#clock();
    const cached = this.#cache.get(timeZone);
    if (cached && now < cached.ends) return cached.salt;
    const day = dayOf(now, timeZone);
    const ends = endOfDay(day, timeZone);
    const salt = this.#db.transact(async (write) => {
      const stored = await this.#db.get<Salt>(keys.salt(timeZone));
      // An instance whose clock is a little behind joins the new day, rather than undo it.
      if (stored.value && (stored.value.day === day || stored.value.day > day && ends - now < CLOCK_SKEW)) {
        return stored.value;
      }
      const fresh: Salt = { day, ends, secret: randomBytes(16).toString("base64url") };
      write.check(stored).set(stored.key, fresh, { expireIn: ends - now });
      return fresh;
    });
    this.#cache.set(timeZone, { ends, salt });
    salt.catch(() => this.#cache.delete(timeZone));
    return salt;
  }

  /** Deletes the salts whose day is over. KV's own expiry promises no time. */
  async sweep(): Promise<void> {
    const now = this.#clock();
    for (const [timeZone, { ends }] of this.#cache) if (ends <= now) this.#cache.delete(timeZone);
    for await (const entry of this.#db.list<Salt>({ prefix: keys.salts })) {
      if (entry.value.ends <= now) await this.#db.commit(this.#db.write().check(entry).delete(entry.key));
    }
  }
}
