import { NONE, OTHER } from "../categories.ts";
import { nameSubject } from "../subject.ts";
import { addDays, type Clock, type Day, dayOf } from "../util/calendar.ts";
import type { History } from "./history.ts";
import { MAX_RANGE_DAYS } from "./range.ts";

/** A CID that a name has pointed at. Nothing is resolved, so its dates are those of its views. */
export interface Release {
  cid: string;
  firstViewed: Day;
  lastViewed: Day;
  /** Through this name. */
  pageviews: number;
}

export const MAX_RELEASES = 1000;

/** A name's releases, the newest first. Past the bound, those with the fewest views are left out. */
export async function releasesOf(
  { history, clock }: { history: History; clock: Clock },
  name: string,
): Promise<Release[]> {
  const endDate = dayOf(clock(), "UTC");
  const range = { startDate: addDays(endDate, 1 - MAX_RANGE_DAYS), endDate };
  const releases = new Map<string, Release>();
  for await (const { date, breakdowns } of history.days(nameSubject(name), range, ["cid"])) {
    for (const [cid, count] of breakdowns.get("cid") ?? []) {
      if (cid === NONE || cid === OTHER) continue;
      const { firstViewed = date, pageviews = 0 } = releases.get(cid) ?? {};
      releases.set(cid, { cid, firstViewed, lastViewed: date, pageviews: pageviews + count });
    }
    if (releases.size <= MAX_RELEASES) continue;
    const fewest = [...releases.values()].sort((a, b) => a.pageviews - b.pageviews).slice(0, -MAX_RELEASES);
    for (const { cid } of fewest) releases.delete(cid);
  }
  return [...releases.values()].reverse();
}
