import { encodeTime } from "ulid";

import { keys } from "../store/keys.ts";
import { type Visit, VISIT_LOG_AGE } from "../store/record.ts";
import type { Store } from "../store/store.ts";
import { siteSubject } from "../subject.ts";

/** A page of a site's visit log, newest first. `before` is the id that the previous page ended with. */
export async function readVisits(
  { db, folder }: Store,
  siteId: string,
  { now, before = "~", limit }: { now: number; before?: string; limit: number },
): Promise<Visit[]> {
  const subject = siteSubject(siteId);
  await folder.settle(subject);
  // KV may still hold expired keys, so the range leaves them out.
  const oldest = encodeTime(now - VISIT_LOG_AGE);
  if (before <= oldest) return [];
  const prefix = keys.visits(subject);
  const page = await db.page<Visit>({ start: [...prefix, oldest], end: [...prefix, before] }, { limit, reverse: true });
  return page.map(({ value }) => value);
}
