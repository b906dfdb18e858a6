import { encodeTime } from "ulid";
import { type LoggedView, VISIT_LOG_AGE } from "../journal/record.ts";
import { keys } from "../kv/keys.ts";
import type { Store } from "../store.ts";
import { siteSubject } from "../subject.ts";

/** A page of a site's visit log, newest first. `before` is the id that the previous page ended with. */
export async function readVisits(
  { db, folds }: Store,
  siteId: string,
  { now, before = "~", limit }: { now: number; before?: string; limit: number },
): Promise<LoggedView[]> {
  const subject = siteSubject(siteId);
  await folds.settle(subject);
  // KV may still hold expired keys, so the range leaves them out.
  const oldest = encodeTime(now - VISIT_LOG_AGE);
  if (before <= oldest) return [];
  const prefix = keys.visits(subject);
  const page = await db.page<LoggedView>({ start: [...prefix, oldest], end: [...prefix, before] }, {
    limit,
    reverse: true,
  });
  return page.map(({ value }) => value);
}
