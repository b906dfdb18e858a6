import { foldOf, type Journal, refuseWhileRestoring } from "../journal/journal.ts";
import { counterOf, type Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import { type Subject, sumTotals, type Totals } from "../subject.ts";
import { Batcher } from "../util/batcher.ts";

/** One snapshot holds ten keys: the head, the fold's state, and two counters for each of these. */
const SUBJECTS_PER_READ = 4;

/** Lifetime totals: a subject's counters, plus what the journal has not folded into them. */
export class TotalsReader {
  readonly #db: Db;
  readonly #journal: Journal;
  readonly #batcher: Batcher<Subject, Totals>;

  constructor(db: Db, journal: Journal) {
    this.#db = db;
    this.#journal = journal;
    this.#batcher = new Batcher((subjects) => this.#readAll(subjects), {
      timeout: db.timeout,
      maxWaiting: 20_000,
      maxItems: 200,
    });
  }

  /** Includes every hit that any instance acknowledged before the call. */
  read(subject: Subject): Promise<Totals> {
    return this.#batcher.add(subject);
  }

  async #readAll(asked: Subject[]): Promise<Totals[]> {
    const found = new Map<Subject, Totals>();
    let missing = [...new Set(asked)];
    while (missing.length > 0) {
      const known = this.#journal.head.seq;
      const groups = Map.groupBy(missing, (_, index) => Math.floor(index / SUBJECTS_PER_READ));
      const snapshots = await Promise.all([...groups.values()].map(async (subjects) => {
        const counters = subjects.flatMap((subject) => [keys.views(subject), keys.uniques(subject)]);
        const [head, fold, ...entries] = await this.#db.getMany([keys.head, keys.fold, ...counters]);
        return { subjects, seq: counterOf(head), fold: foldOf(fold), entries };
      }));
      const { tail } = this.#journal;
      const isAhead = snapshots.some(({ seq, fold }) => seq > Math.max(tail.last, fold.state.done));
      const hasGoneBack = snapshots.some(({ seq, fold }) => seq < known || fold.state.done < tail.folded);
      if (isAhead || hasGoneBack) await this.#journal.refresh();
      for (const { subjects, fold, entries } of snapshots) {
        refuseWhileRestoring(fold);
        // Records that these counters lack have been folded since, so they are read again.
        if (tail.folded > fold.state.done) continue;
        subjects.forEach((subject, index) => {
          const stored = {
            pageviews: counterOf(entries[2 * index]),
            uniqueVisitors: counterOf(entries[2 * index + 1]),
          };
          found.set(subject, sumTotals([stored, tail.unfoldedTotals(subject, fold.state)]));
        });
      }
      missing = missing.filter((subject) => !found.has(subject));
    }
    return asked.map((subject) => found.get(subject) as Totals);
  }
}
