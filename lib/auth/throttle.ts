import { hash } from "node:crypto";
import type { Salts } from "../journal/salts.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import { type Clock, secondsLeft } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";

/** At most `limit` uses in each fixed window of `window` ms, which divides a day. */
export interface Quota {
  name: string;
  limit: number;
  window: number;
  /** What the user is told, without its full stop. */
  refusal: string;
}

export type Use = [quota: Quota, who: string];

/** Limits on rare actions, such as sign-in and mail. They hold across instances, and store no one's name. */
export class Throttle {
  readonly #store: { db: Db; salts: Salts };
  readonly #clock: Clock;
  readonly #siteSalt: string;

  constructor(store: { db: Db; salts: Salts }, { clock, siteSalt }: { clock: Clock; siteSalt: string }) {
    this.#store = store;
    this.#clock = clock;
    this.#siteSalt = siteSalt;
  }

  /** Takes one use from each quota, or throws a 429 and takes none. */
  take(...uses: Use[]): Promise<void> {
    return this.#add(uses, 1);
  }

  giveBack(...uses: Use[]): Promise<void> {
    return this.#add(uses, -1);
  }

  async #add(uses: Use[], amount: number): Promise<void> {
    const { db, salts } = this.#store;
    const { secret } = await salts.today("UTC");
    const now = this.#clock();
    const hashOf = (who: string): string => hash("sha256", `${secret}\n${this.#siteSalt}\n${who}`).slice(0, 16);
    await db.transact(async (write) => {
      const entries = await db.getMany<number>(
        uses.map(([{ name, window }, who]) => keys.throttle(name, Math.floor(now / window), hashOf(who))),
      );
      uses.forEach(([{ limit, window, refusal }], index) => {
        const entry = entries[index] as Deno.KvEntryMaybe<number>;
        const [used, retryAfter] = [Math.max(0, (entry.value ?? 0) + amount), secondsLeft(now, window)];
        if (used > limit) {
          throw new Problem(429, `${refusal}. Try again in ${Math.ceil(retryAfter / 60)} min.`, { retryAfter });
        }
        write.check(entry).set(entry.key, used, { expireIn: retryAfter * 1000 });
      });
    });
  }
}
