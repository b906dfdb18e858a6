import { counterOf, type Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import { isSite, splitSubject, type Subject } from "../subject.ts";
import { HOUR } from "../util/calendar.ts";
import type { Hit, Limits, Verdict } from "./hit.ts";

/** Decides, for one commit, whether hits may count for subjects that the writer does not know yet. */
export class Admission {
  /** Subjects that exist once the commit is applied. */
  readonly existing: Set<Subject> = new Set();
  readonly #limits: Limits;
  readonly #now: number;
  readonly #erasing = new Set<Subject>();
  readonly #introduced = new Map<number, number>();
  readonly #admitted: Hit[] = [];
  #cidCount = 0;

  constructor(limits: Limits, now: number) {
    this.#limits = limits;
    this.#now = now;
  }

  /** Reads all that `admit` needs for these hits. */
  async read(db: Db, hits: readonly Hit[]): Promise<void> {
    const subjects = [...new Set(hits.map((hit) => hit.subject))];
    // A CID exists from its first view on; a site as long as its record does.
    const entries = await db.getMany(subjects.flatMap((subject) => [
      !isSite(subject) ? keys.views(subject) : keys.site(splitSubject(subject)[1]),
      keys.erasure(subject),
    ]));
    subjects.forEach((subject, index) => {
      if (entries[2 * index + 1]?.versionstamp) this.#erasing.add(subject);
      else if (entries[2 * index]?.versionstamp) this.existing.add(subject);
    });

    const newcomers = hits.filter((hit) => !isSite(hit.subject) && !this.existing.has(hit.subject));
    if (newcomers.length === 0) return;
    const senders = [...new Set(newcomers.map((hit) => hit.senderId()))];
    const [count, ...introduced] = await db.getMany<number>([keys.cidCount, ...senders.map((id) => this.#hourKey(id))]);
    this.#cidCount = counterOf(count);
    senders.forEach((id, index) => this.#introduced.set(id, introduced[index]?.value ?? 0));
  }

  admit(hit: Hit): Verdict {
    if (this.existing.has(hit.subject)) return "counted";
    if (isSite(hit.subject)) return "unknown_site";
    if (this.#erasing.has(hit.subject)) return "erasing";
    const sender = hit.senderId();
    const introduced = this.#introduced.get(sender) ?? 0;
    if (introduced >= this.#limits.newCidsPerHour) return "new_cid_limit";
    if (this.#cidCount + this.#admitted.length >= this.#limits.maxDistinctCids) return "cid_cap";
    this.#introduced.set(sender, introduced + 1);
    this.#admitted.push(hit);
    this.existing.add(hit.subject);
    return "counted";
  }

  /** Adds the new CIDs to the commit. Its check on the journal's head is what keeps the cap exact. */
  store(write: Write): void {
    if (this.#admitted.length === 0) return;
    write.sum(keys.cidCount, this.#admitted.length);
    for (const { subject } of this.#admitted) write.sum(keys.views(subject), 0);
    for (const sender of new Set(this.#admitted.map((hit) => hit.senderId()))) {
      write.set(this.#hourKey(sender), this.#introduced.get(sender), { expireIn: HOUR - this.#now % HOUR + 60_000 });
    }
  }

  #hourKey(sender: number): Deno.KvKey {
    return keys.newCids(Math.floor(this.#now / HOUR), sender);
  }
}
