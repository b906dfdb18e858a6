import { requireCid } from "../cid.ts";
import { type CidActivity, cidActivity } from "../days/cid_activity.ts";
import { forgetCids } from "../days/erase.ts";
import type { Store } from "../store.ts";
import { cidSubject, splitSubject } from "../subject.ts";
import { addDays, dayOf } from "../util/calendar.ts";
import { formatCount, quote } from "../util/text.ts";
import { type Command, type Input, progressReporter } from "./command.ts";

export const forget: Command = {
  name: "forget",
  usage: "<cid>",
  summary: "Erases one CID, and frees its place under the cap.",
  details: "Its totals, days and visitor keys go. A later ping starts it again from zero.",
  operands: [1, 1],
  async run({ store }, { operands: [spelling = ""] }): Promise<void> {
    const cid = requireCid(spelling.trim());
    const erased = await forgetCids(store, () => Promise.resolve([cidSubject(cid)]));
    console.log(erased.length > 0 ? `Erased ${cid}.` : `The store has nothing of ${cid}.`);
  },
};

function numberOption({ options }: Input, name: string, fallback: number): number {
  const text = `${options[name] ?? fallback}`;
  if (/^\d{1,5}$/.test(text)) return Number(text);
  throw new Error(`--${name} takes a whole number up to 99999, not ${quote(text)}`);
}

/** Spares a CID that has had a view since it was looked at. */
async function eraseUnchanged(store: Store, idle: CidActivity[]): Promise<number> {
  const erased = await forgetCids(store, async () => {
    const totals = await Promise.all(idle.map(({ subject }) => store.totals.read(subject)));
    return idle.filter(({ views }, index) => totals[index]?.pageviews === views).map(({ subject }) => subject);
  });
  return erased.length;
}

export const prune: Command = {
  name: "prune",
  usage: "[--idle-days 90] [--max-views 10] [--yes]",
  summary: "Erases idle CIDs with few views, and frees their places under the cap.",
  details: `It picks the CIDs with at most --max-views views and none in the last --idle-days days; an import counts
as a view on its day. Without --yes it only lists them.`,
  operands: [0, 0],
  options: { "idle-days": { type: "string" }, "max-views": { type: "string" }, yes: { type: "boolean" } },
  async run({ store, clock }, input): Promise<void> {
    const lastIdleDay = addDays(dayOf(clock(), "UTC"), -numberOption(input, "idle-days", 90));
    const maxViews = numberOption(input, "max-views", 10);
    const progress = progressReporter();
    const idle: CidActivity[] = [];
    let [seen, found, erased] = [0, 0, 0];
    for await (const cid of cidActivity(store)) {
      seen++;
      progress(() => `${formatCount(seen)} CIDs looked at, ${formatCount(found)} idle`);
      // One with no day at all has only just come, and its first view is still in the journal.
      if (cid.views > maxViews || cid.lastDay > lastIdleDay || cid.lastDay === "") continue;
      found++;
      if (!input.options.yes) {
        console.log(`${splitSubject(cid.subject)[1]}\t${cid.views} views\tlast on ${cid.lastDay}`);
      } else if (idle.push(cid) >= 100) erased += await eraseUnchanged(store, idle.splice(0));
    }
    erased += await eraseUnchanged(store, idle);
    console.log(
      input.options.yes
        ? `Erased ${formatCount(erased)} of ${formatCount(seen)} CIDs.`
        : `Would erase ${formatCount(found)} of ${formatCount(seen)} CIDs. Add --yes to do it.`,
    );
  },
};
