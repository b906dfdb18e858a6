import type { Db } from "./db.ts";
import { keys } from "./keys.ts";

/** The version of the keys and values in the store and in backups. Raising it takes a migration here. */
export const FORMAT = 1;

/** Throws unless this release can read data of `format`. `what` names the data. */
export function requireFormat(format: unknown, what: string): void {
  if (format === FORMAT) return;
  throw new Error(
    typeof format === "number" && format > FORMAT
      ? `${what} has format ${format}, and this release of Pinstats reads format ${FORMAT}. Upgrade Pinstats.`
      : `${what} was not written by Pinstats.`,
  );
}

/** Marks a new store with the format, and refuses one that has another. */
export function checkFormat(db: Db): Promise<void> {
  return db.transact(async (write) => {
    const stored = await db.get(keys.format);
    if (stored.versionstamp === null) write.check(stored).set(keys.format, FORMAT);
    else requireFormat(stored.value, "The store");
  });
}
