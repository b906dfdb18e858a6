import { closeDay, openDays } from "../days/closing.ts";
import { eraseDetail } from "../days/erase_detail.ts";
import { retrySetAside, subjectsSetAside } from "../days/set_aside.ts";
import { deleteOldTickets } from "../journal/tickets.ts";
import { keys } from "../kv/keys.ts";
import { ARCHIVE_LEASE, withLease } from "../kv/lease.ts";
import { eraseData, type RemovalParts } from "../sites/removal.ts";
import type { Store } from "../store.ts";
import type { Subject } from "../subject.ts";
import type { Clock } from "../util/calendar.ts";
import { explain } from "../util/problem.ts";
import { countOf } from "../util/text.ts";

export interface SweepParts extends RemovalParts {
  clock: Clock;
}

function foldSetAside(store: Store, subject: Subject): Promise<void> {
  return withLease(store.db, { name: ARCHIVE_LEASE, wait: false }, async () => {
    if (!await retrySetAside(store, subject)) throw new Error(`Hits of ${subject} are set aside; the log says why`);
  });
}

/** A step that fails for one subject holds up no other, and fails the run at its end. */
export async function sweep(parts: SweepParts, signal: AbortSignal): Promise<void> {
  const { store, clock, log } = parts;
  const { db } = store;
  const errors: unknown[] = [];
  async function attempt(subject: Subject, work: () => Promise<void>): Promise<void> {
    signal.throwIfAborted();
    await work().catch((error: unknown) => {
      if (errors.push(error) <= 10) log("warn", "sweep failed for a subject", { subject, error: explain(error) });
    });
  }
  async function forEachMarked(prefix: Deno.KvKey, work: (subject: Subject) => Promise<void>): Promise<void> {
    for await (const { key } of db.list({ prefix })) {
      await attempt(key.at(-1) as Subject, () => work(key.at(-1) as Subject));
    }
  }

  await store.salts.sweep();
  await deleteOldTickets(db, clock());
  await store.folds.settle();
  await forEachMarked(keys.erasures, (subject) => eraseData(parts, subject));
  await forEachMarked(keys.detailErasures, (subject) => eraseDetail(store, subject));
  for await (const subject of subjectsSetAside(db)) await attempt(subject, () => foldSetAside(store, subject));
  for await (const day of openDays(store)) await attempt(day.subject, () => closeDay(store, day, clock()));
  if (errors.length > 0) throw new Error(`${countOf(errors.length, "step")} failed`, { cause: errors[0] });
}
