import { setTimeout as sleep } from "node:timers/promises";
import { type Journal, refuseWhileRestoring } from "../journal/journal.ts";
import type { Db } from "../kv/db.ts";
import type { Subject } from "../subject.ts";
import type { Clock } from "../util/calendar.ts";
import type { Log } from "../util/log.ts";
import { explain } from "../util/problem.ts";
import { FoldRun, MAX_FOLD_RECORDS } from "./fold_run.ts";

export interface FoldOptions {
  /** Unfolded hits that start a fold. More hits a fold means fewer writes a hit, and more memory. */
  foldHits?: number;
}

interface Parts {
  db: Db;
  journal: Journal;
  clock: Clock;
  log: Log;
}

/** How long a quiet instance leaves hits in the journal. Reads do not wait for this. */
const FOLD_DELAY = 10_000;
/** How long another instance's fold may stand still before this one takes over. */
const TAKEOVER_DELAY = 1000;

/** Decides when the journal is folded: when it is long, when it is old, and when a read needs it. */
export class Folds {
  readonly #parts: Parts;
  readonly #foldHits: number;
  #running: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  readonly #id = crypto.randomUUID();
  #stopped = false;

  constructor(parts: Parts, { foldHits = 10_000 }: FoldOptions) {
    this.#parts = parts;
    this.#foldHits = foldHits;
  }

  /** Whether hits have to wait for a fold, so that the journal stays bounded. */
  get behind(): boolean {
    return this.#load >= 3;
  }

  /** Sees to it that what is in the journal now gets folded. */
  schedule(): void {
    if (this.#stopped || this.#running || this.#load === 0) return;
    if (this.#load >= 1) return this.#foldInBackground();
    this.#timer ??= setTimeout(() => this.#foldInBackground(), FOLD_DELAY);
  }

  /** Resolves when all that was committed before the call, for `subject` or for any, is folded. */
  async settle(subject?: Subject): Promise<void> {
    const { journal } = this.#parts;
    await journal.refresh();
    refuseWhileRestoring(journal.fold);
    const target = subject ? journal.tail.lastChangeOf(subject) : journal.tail.last;
    while (journal.tail.folded < target) await this.fold();
  }

  /** Runs one fold, or joins the one under way. */
  fold(): Promise<void> {
    return this.#running ??= this.#fold().then(() => {
      this.#running = undefined;
      this.schedule();
    }, (error: unknown) => {
      this.#running = undefined;
      if (!this.#stopped) this.#timer ??= setTimeout(() => this.#foldInBackground(), FOLD_DELAY);
      throw error;
    });
  }

  /** Starts no more folds of its own, and waits for the one under way. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#running?.catch(() => {});
  }

  /** The length of the journal, in folds. */
  get #load(): number {
    const { tail } = this.#parts.journal;
    return Math.max(tail.hits / this.#foldHits, tail.records.length / MAX_FOLD_RECORDS);
  }

  #foldInBackground(): void {
    this.#cancelTimer();
    this.fold().catch((error: unknown) => this.#parts.log("error", "fold failed", { error: explain(error) }));
  }

  #cancelTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  async #fold(): Promise<void> {
    const { journal } = this.#parts;
    this.#cancelTimer();
    await journal.refresh();
    if (journal.tail.records.length === 0 || await this.#finishedElsewhere()) return;
    await new FoldRun(this.#parts, { by: this.#id, maxHits: 2 * this.#foldHits }).run();
  }

  /** Watches a fold that another instance has open. Two that fold at once would only overtake each other. */
  async #finishedElsewhere(): Promise<boolean> {
    const { journal } = this.#parts;
    let seen = journal.fold;
    if (!seen.state.open || seen.state.open.by === this.#id) return false;
    for (let moved = performance.now(); performance.now() - moved < TAKEOVER_DELAY;) {
      await sleep(50);
      await journal.refresh();
      if (journal.fold.state.done > seen.state.done) return true;
      if (journal.fold !== seen) [seen, moved] = [journal.fold, performance.now()];
    }
    return false;
  }
}
