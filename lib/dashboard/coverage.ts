import type { HistoryDay } from "../query/days.ts";
import type { Source } from "../reports/source.ts";
import type { DayRange } from "../util/calendar.ts";
import { isOfSite } from "./categories.ts";
import type { Reading } from "./view.ts";

interface Days {
  days: number;
  visitors: number;
}

/** How the days of a range that have hits are kept. It decides what can be asked of them. */
export interface Coverage {
  detailed: Days;
  /** Sums from another tool, whose lists have visitors. */
  imported: Days;
  /** Sums whose lists have counts alone. */
  counted: Days;
  /** Whether a filter or a funnel has anything to work on. */
  hasDetail: boolean;
  /** Whether some of the range has sums alone, and so no hours. */
  hasSums: boolean;
  /** Whether some of its lists have counts and no visitors. */
  hasCounts: boolean;
}

export async function coverageOf({ history, signal }: Reading, source: Source, range: DayRange): Promise<Coverage> {
  const none = (): Days => ({ days: 0, visitors: 0 });
  const detailed = none(), imported = none(), counted = none();
  for (const subject of isOfSite(source) ? source.subjects : []) {
    const days: AsyncIterable<HistoryDay> = history.days(subject, range, []);
    for await (const day of days) {
      signal?.throwIfAborted();
      const kind = day.detail ? detailed : day.visitSums?.visits !== undefined ? imported : counted;
      kind.days++;
      kind.visitors += day.uniqueVisitors;
    }
  }
  const summed = imported.days + counted.days;
  const hasDetail = detailed.days > 0 || summed === 0 && source.keepsDetail === true;
  const hasCounts = counted.days > 0 || !hasDetail && imported.days === 0;
  return { detailed, imported, counted, hasDetail, hasSums: summed > 0 || !hasDetail, hasCounts };
}
