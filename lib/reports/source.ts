import { BUILT_IN_CATEGORIES } from "../categories.ts";
import { requireCid } from "../cid.ts";
import type { Settings } from "../settings/settings.ts";
import type { Site } from "../sites/site.ts";
import type { Store } from "../store.ts";
import { cidSubject, nameSubject, siteSubject, type Subject } from "../subject.ts";
import { Problem } from "../util/problem.ts";
import { splitList } from "../util/text.ts";

/** What a report is about: some CIDs, a name or a site. */
export interface Source {
  subjects: Subject[];
  timeZone: string;
  /** Those that a report has unless it is asked for others. */
  categories: string[];
}

export const MAX_CIDS = 100;

/** Each spelling in a list of CIDs, with its canonical form. */
export function parseCidList(list: string): Map<string, string> {
  const spellings = new Set(splitList(list));
  if (spellings.size === 0) throw new Problem(400, "The list of CIDs is empty.");
  if (spellings.size > MAX_CIDS) {
    throw new Problem(400, `The list has ${spellings.size} CIDs; the most is ${MAX_CIDS}.`);
  }
  return new Map([...spellings].map((spelling) => [spelling, requireCid(spelling)]));
}

export function cidSource({ settings }: { settings: Settings }, cids: Iterable<string>): Source {
  return { subjects: [...new Set(cids)].map(cidSubject), timeZone: "UTC", categories: settings.cidBreakdowns };
}

/** `name` is in its canonical form. Its category `cid` has its releases. */
export function nameSource({ settings }: { settings: Settings }, name: string): Source {
  return { subjects: [nameSubject(name)], timeZone: "UTC", categories: [...settings.cidBreakdowns, "cid"] };
}

export async function siteSource({ store }: { store: Store }, { id, timeZone }: Site): Promise<Source> {
  const subject = siteSubject(id);
  return {
    subjects: [subject],
    timeZone,
    categories: [...BUILT_IN_CATEGORIES, ...await store.days.customCategories(subject)],
  };
}
