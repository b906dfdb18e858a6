import type { JournalRecord } from "../journal/record.ts";
import type { Unfolded } from "../journal/tail.ts";
import type { Db } from "../kv/db.ts";
import { keys, LAST_STAMP } from "../kv/keys.ts";
import type { LongWrite } from "../kv/long_write.ts";
import type { Subject } from "../subject.ts";

/** So many go back in one sweep, which keeps the journal short while their day is still damaged. */
const RETRIES_AT_ONCE = 100;

/** Keeps changes that cannot be folded. No read shows them until `retrySetAside` has put them back. */
export async function setAside(out: LongWrite, unfolded: readonly Unfolded[]): Promise<void> {
  for (const [index, { stamp, change, newVisitors }] of unfolded.entries()) {
    const changes = [{ ...change, newcomers: newVisitors }];
    const hits = change.detail?.hits.length ?? change.views;
    const record: JournalRecord = { hits, bytes: JSON.stringify(changes).length, lookedAfter: LAST_STAMP, changes };
    if (out.write.full) await out.flush();
    out.write.set([...keys.setAside(change.subject), stamp, change.day, index], record);
  }
}

/** Appends the changes that were set aside to the journal again. Gives how many there were. */
export async function retrySetAside(db: Db): Promise<number> {
  const entries = await db.page<JournalRecord>({ prefix: keys.allSetAside }, { limit: RETRIES_AT_ONCE });
  for (const entry of entries) {
    const erasure = await db.get(keys.erasure(entry.key[1] as Subject));
    if (erasure.versionstamp !== null) continue;
    await db.commit(db.write().check(entry).check(erasure).delete(entry.key).append(keys.records, entry.value));
  }
  return entries.length;
}
