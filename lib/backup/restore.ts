import type { FoldState } from "../journal/record.ts";
import { keys } from "../kv/keys.ts";
import type { Store } from "../store.ts";
import type { Clock } from "../util/calendar.ts";
import { type Entry, readBackup } from "./file.ts";

export type RestoreProgress = (stage: "checked" | "written", entries: number) => void;

async function checksumOf(path: string, progress: RestoreProgress): Promise<string> {
  const entries = readBackup(path);
  for (let count = 1;; count++) {
    const next = await entries.next();
    if (next.done) return next.value;
    progress("checked", count);
  }
}

/** Makes every instance answer 503 until the restore is through, so that none counts into, or reads, half a store. */
async function lock({ db, journal }: Store, checksum: string): Promise<void> {
  await journal.exclusive(async (write) => {
    await journal.refresh();
    const { done, restoring } = journal.fold.state;
    if (restoring === checksum) return;
    if (restoring) throw new Error("The store holds a part of another backup. Finish that restore, or use a new store");
    const has = async (prefix: Deno.KvKey): Promise<boolean> => (await db.page({ prefix }, { limit: 1 })).length > 0;
    const refuse = (what: string): Error => new Error(`The store has ${what}, and a restore wants an empty one`);
    if (await has(keys.allCids)) throw refuse("CIDs");
    if (await has(keys.users)) throw refuse("accounts");
    // A server makes the site of SITE_ID when it starts. Without members or hits, that is nothing to lose.
    if (await has(keys.allRoles) || await has(keys.allSiteData) || journal.tail.hits > 0) throw refuse("sites");
    write.set(keys.fold, { done, restoring: checksum } satisfies FoldState);
  });
  await journal.refresh();
}

/** Sessions, links and invitations say when they expire. */
function expiryOf(entry: Entry, now: number): number | undefined {
  const expires = "value" in entry && (entry.value as { expires?: unknown } | null)?.expires;
  return typeof expires === "number" ? expires - now : undefined;
}

/** Checks the whole file, and then writes it. One that is interrupted can be run again. */
export async function restoreBackup(
  store: Store,
  path: string,
  { clock, progress }: { clock: Clock; progress: RestoreProgress },
): Promise<void> {
  const { db, journal } = store;
  await lock(store, await checksumOf(path, progress));
  const { state: { done }, versionstamp } = journal.fold;
  let write = db.write();
  const commit = async (): Promise<boolean> => {
    const full = write.check({ key: keys.fold, versionstamp });
    write = db.write();
    return await db.commit(full) !== undefined;
  };
  let count = 0;
  for await (const entry of readBackup(path)) {
    if ("count" in entry) write.setCounter(entry.key, entry.count);
    else write.set(entry.key, entry.value, { expireIn: expiryOf(entry, clock()) });
    if (write.full && !await commit()) throw new Error("Another restore has changed the store");
    progress("written", ++count);
  }
  write.set(keys.fold, { done } satisfies FoldState).sum(keys.head, 0);
  // A failed check here means that this commit, sent twice, or a second run of this restore has unlocked it.
  await commit();
}
