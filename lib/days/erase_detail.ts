import { DayChanged } from "../detail/day_detail.ts";
import type { Journal } from "../journal/journal.ts";
import { keys } from "../kv/keys.ts";
import { splitSubject, type Subject } from "../subject.ts";
import { dayOfRow, type DayRow, listRows, type RowEntry } from "./day_row.ts";
import type { DetailSource } from "./detail.ts";
import { drainHits, type ErasureParts } from "./erase.ts";
import { editDay } from "./site_day.ts";

type Parts = DetailSource & Pick<ErasureParts, "folds">;

const MAX_TRIES = 10;

/** Whether there is any to erase. */
export async function hasDetail({ db, journal }: Parts & { journal: Journal }, subject: Subject): Promise<boolean> {
  if ((await journal.unfolded(subject)).some(({ change }) => change.detail)) return true;
  for await (const { value } of listRows(db, subject)) if (value.detail) return true;
  return false;
}

/** Erases a site's detail, in KV and in the archive. Its sums stay. If this is cut short, the sweep finishes it. */
export async function eraseDetail(parts: Parts, subject: Subject): Promise<void> {
  const { db, archive } = parts;
  const mark = keys.detailErasure(subject);
  await db.commit(db.write().set(mark, true));
  await drainHits(parts);
  for await (const entry of listRows(db, subject)) await eraseFromDay(parts, subject, entry);
  await archive?.removeDetail(splitSubject(subject)[1]);
  await db.commit(db.write().delete(mark));
}

async function eraseFromDay({ db }: Parts, subject: Subject, first: RowEntry): Promise<void> {
  for (let [entry, tries] = [first, 1]; entry.value?.detail; tries++) {
    try {
      return await editDay(db, { subject, day: dayOfRow(entry), entry }, ({ row }) => delete row.detail);
    } catch (error) {
      if (!(error instanceof DayChanged) || tries >= MAX_TRIES) throw error;
      entry = await db.get<DayRow>(entry.key);
    }
  }
}
