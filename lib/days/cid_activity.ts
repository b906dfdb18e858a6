import { counterOf } from "../kv/db.ts";
import { keys, parseDataKey } from "../kv/keys.ts";
import type { Store } from "../store.ts";
import type { Subject } from "../subject.ts";
import type { Day } from "../util/calendar.ts";
import type { Carried } from "./carried.ts";

export interface CidActivity {
  subject: Subject;
  views: number;
  /** The day of its last view, or of its import if that is later. */
  lastDay: Day;
}

/** Every CID in the store. */
export async function* cidActivity({ db, folds }: Store): AsyncGenerator<CidActivity> {
  await folds.settle();
  let current: CidActivity | undefined;
  for await (const entry of db.list({ prefix: keys.allCids }, 500)) {
    const { subject, kind, day: rowDay } = parseDataKey(entry.key);
    if (current?.subject !== subject) {
      if (current) yield current;
      current = { subject, views: 0, lastDay: "" };
    }
    const day = kind === "day" ? rowDay : kind === "carried" ? (entry.value as Carried).day : undefined;
    if (day && day > current.lastDay) current.lastDay = day;
    if (kind === "views") current.views = counterOf(entry);
  }
  if (current) yield current;
}
