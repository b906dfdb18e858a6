import { setTimeout as sleep } from "node:timers/promises";
import { counterOf, type Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import { unavailable } from "../util/problem.ts";
import type { FoldState, JournalRecord } from "./record.ts";
import { Tail } from "./tail.ts";

/** The journal's end. Every commit that counts, admits or erases checks it and moves its versionstamp. */
export interface Head {
  seq: number;
  versionstamp: string | null;
  /** Set while an instance that keeps losing has asked the others to wait. */
  turn: string | null;
}

export interface Fold {
  state: FoldState;
  versionstamp: string | null;
}

const LOSSES_BEFORE_CLAIM = 2;
const MAX_TURN_WAIT = 1000;

export function foldOf(entry: Deno.KvEntryMaybe<unknown> | undefined): Fold {
  return { state: entry?.value as FoldState | null ?? { done: 0 }, versionstamp: entry?.versionstamp ?? null };
}

export function refuseWhileRestoring({ state }: Fold): void {
  if (state.restoring) throw unavailable("A backup is being restored. If it was interrupted, run the restore again.");
}

/** This instance's view of the journal that all instances append to. It only moves forward. */
export class Journal {
  readonly tail: Tail = new Tail();
  readonly #db: Db;
  readonly #replaced = new AbortController();
  #head: Head = { seq: 0, versionstamp: null, turn: null };
  #fold: Fold = { state: { done: 0 }, versionstamp: null };
  /** Whether the head has probably moved. While it has not, commits go without reading it first. */
  #stale = true;

  constructor(db: Db) {
    this.#db = db;
  }

  get head(): Head {
    return this.#head;
  }

  get fold(): Fold {
    return this.#fold;
  }

  /** Aborted when the store has gone back in time. All that this instance knows is then wrong, and it has to start anew. */
  get replaced(): AbortSignal {
    return this.#replaced.signal;
  }

  /** Catches up with the store. */
  async refresh(): Promise<void> {
    while (true) {
      const known = this.#head;
      const [headEntry, turn, foldEntry] = await this.#db.getMany<unknown>([keys.head, keys.turn, keys.fold]);
      const seq = counterOf(headEntry);
      const versionstamp = headEntry?.versionstamp ?? null;
      if (seq < known.seq || (versionstamp ?? "") < (known.versionstamp ?? "")) {
        this.#replaced.abort(unavailable("The store has been replaced or rolled back while this instance ran."));
      }
      this.replaced.throwIfAborted();
      const fold = foldOf(foldEntry);
      const first = Math.max(this.tail.last, fold.state.done) + 1;
      const range = { start: keys.record(first), end: keys.record(seq + 1) };
      const entries = first > seq ? [] : await Array.fromAsync(this.#db.list<JournalRecord>(range));
      // A fold deleted some of them between the two reads.
      if (entries.length < seq + 1 - first) continue;
      this.noteFold(fold);
      entries.forEach((entry, index) => this.tail.append(first + index, entry.value));
      this.#stale = this.#noteHead({ seq, versionstamp, turn: turn?.value as string | null });
      return;
    }
  }

  noteFold(fold: Fold): void {
    if ((fold.versionstamp ?? "") <= (this.#fold.versionstamp ?? "")) return;
    this.#fold = fold;
    this.tail.dropThrough(fold.state.done);
  }

  /**
   * Calls `attempt` with the latest head until it returns a result. An attempt reads what it needs,
   * calls `commit`, and returns undefined if that was lost to another instance.
   */
  async contend<T>(attempt: (head: Head) => Promise<T | undefined>): Promise<T> {
    const began = performance.now();
    let claim: string | undefined;
    for (let losses = 0; performance.now() - began < this.#db.timeout; losses++) {
      if (losses >= LOSSES_BEFORE_CLAIM) claim ??= crypto.randomUUID();
      if (losses > 0 || this.#stale || this.#head.turn !== null || this.#fold.state.restoring) {
        await this.#awaitTurn(claim);
      }
      const result = await attempt(this.#head);
      if (result !== undefined) return result;
    }
    throw unavailable("The store is too busy.");
  }

  /** Commits `write`, and appends `record` with it, if the head is still `head`. Gives the new head. */
  async commit(head: Head, write: Write, record?: JournalRecord): Promise<Head | undefined> {
    if (write.mutations === 0 && !record && head.turn === null) return head;
    const seq = head.seq + (record ? 1 : 0);
    write.check({ key: keys.head, versionstamp: head.versionstamp }).sum(keys.head, seq - head.seq);
    if (record) write.set(keys.record(seq), record);
    if (head.turn !== null) write.delete(keys.turn);
    const wasStale = this.#stale;
    this.#stale = true;
    const versionstamp = await this.#db.commit(write);
    if (!versionstamp) return undefined;
    this.#stale = wasStale;
    if (record) this.tail.append(seq, record);
    const next = { seq, versionstamp, turn: null };
    this.#noteHead(next);
    return next;
  }

  /** Like `Db.transact`, with no hit counted between the plan's reads and its commit. The plan may run twice. */
  async exclusive<T>(plan: (write: Write) => Promise<T>): Promise<T> {
    const { result } = await this.contend(async (head) => {
      const write = this.#db.write();
      const result = await plan(write);
      return await this.commit(head, write) && { result };
    });
    return result;
  }

  #noteHead(head: Head): boolean {
    const newer = (head.versionstamp ?? "") > (this.#head.versionstamp ?? "");
    if (newer) this.#head = head;
    return newer;
  }

  /** Without turns, an instance far from the store would lose every race to one beside it. */
  async #awaitTurn(claim: string | undefined): Promise<void> {
    const began = performance.now();
    await this.refresh();
    while (this.#head.turn !== null && this.#head.turn !== claim && performance.now() - began < MAX_TURN_WAIT) {
      await sleep(1 + Math.random() * (4 + (performance.now() - began) / 4));
      await this.refresh();
    }
    if (claim === undefined || this.#head.turn === claim) return;
    await this.#db.commit(this.#db.write().sum(keys.head, 0).set(keys.turn, claim));
    await this.refresh();
  }
}
