import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import type { Store } from "../store.ts";
import { isSite, type Subject } from "../subject.ts";

/**
 * Adds the start of an erasure to a write. Its mark stops the subject's hits, and stays until
 * `finishErasure` is through, so that an erasure which is cut short is taken up again.
 */
export function markForErasure(write: Write, subject: Subject): void {
  // Moving the head's versionstamp fails any commit that was decided while the subject existed.
  write.set(keys.erasure(subject), true).sum(keys.head, 0);
}

/** Deletes every key of a marked subject. `elsewhere` erases what is not in KV, before the mark goes. */
export async function finishErasure(store: Store, subject: Subject, elsewhere?: () => Promise<void>): Promise<void> {
  const { db, folds } = store;
  const mark = await db.get(keys.erasure(subject));
  if (mark.versionstamp === null) return;
  await folds.settle(subject);
  for (
    const prefix of [keys.data(subject), keys.visitors(subject), ...!isSite(subject) ? [] : [keys.visits(subject)]]
  ) {
    for await (const page of db.pages({ prefix }, 150)) {
      // Once another instance has finished, the subject may have new keys that are not ours to delete.
      const write = db.write().check(mark);
      for (const { key } of page) write.delete(key);
      if (!await db.commit(write)) return;
    }
  }
  await elsewhere?.();
  // Moving the head makes every instance drop the subject's folded records, whose visitors it would take as seen.
  await db.commit(db.write().check(mark).delete(mark.key).sum(keys.head, 0));
}

/**
 * Erases up to 100 CIDs and frees their places under the cap. Gives those that the store held.
 * No hit is counted between `choose` and the start of the erasure.
 */
export async function forgetCids(store: Store, choose: () => Promise<Subject[]>): Promise<Subject[]> {
  const held = new Set<Subject>();
  await store.journal.exclusive(async (write) => {
    const subjects = await choose();
    const entries = await store.db.getMany(subjects.flatMap((subject) => [keys.views(subject), keys.erasure(subject)]));
    subjects.forEach((subject, index) => {
      const [exists, marked] = [entries[2 * index]?.versionstamp, entries[2 * index + 1]?.versionstamp];
      if (exists || marked) held.add(subject);
      if (exists && !marked) markForErasure(write.sum(keys.cidCount, -1), subject);
    });
  });
  for (const subject of held) await finishErasure(store, subject);
  return [...held];
}
