import { type CountsFile, readCountsFile } from "../import/counts_file.ts";
import { importCounts } from "../import/import_counts.ts";
import { counterOf } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import { sumTotals } from "../subject.ts";
import { dayOf } from "../util/calendar.ts";
import { formatCount, quote } from "../util/text.ts";
import { type Command, progressReporter, userPath } from "./command.ts";

async function readWhole(path: string, skipInvalid: boolean): Promise<CountsFile> {
  const file = await readCountsFile(userPath(path));
  const [first] = file.invalid;
  if (first && !skipInvalid) {
    const others = file.invalid.length > 1 ? `, nor is that of ${formatCount(file.invalid.length - 1)} more rows` : "";
    throw new Error(
      `Line ${first.line}: cid ${quote(first.cid)} is not a CID${others}; --skip-invalid leaves such rows out`,
    );
  }
  if (file.counts.size === 0) throw new Error("It has no row with a CID");
  return file;
}

export const importCommand: Command = {
  name: "import",
  usage: "<file.csv> [--skip-invalid]",
  summary: "Takes over the counts of fxfiles-analytics.",
  details: `The file has the columns cid, pageviews and, if you like, unique_visitors. They add to the live totals, and
a second import of a CID replaces its first, so an interrupted import can be run again. A bad row stops it before
anything is written. --skip-invalid leaves out, and lists, the rows whose cid is no CID.`,
  operands: [1, 1],
  options: { "skip-invalid": { type: "boolean" } },
  mayCreateStore: true,
  async run({ store, clock, settings }, { operands: [path = ""], options }): Promise<void> {
    const { counts, invalid, hasVisitors } = await readWhole(path, options["skip-invalid"] === true).catch(
      (error: Error) => {
        throw new Error(`Nothing was imported from ${path}. ${error.message}`, { cause: error.cause });
      },
    );
    for (const { line, cid, pageviews } of invalid) {
      console.log(`Skipped line ${line}: ${quote(cid)} with ${quote(pageviews)} views`);
    }

    const progress = progressReporter();
    for await (const done of importCounts(store, counts, dayOf(clock(), "UTC"))) {
      progress(() => `${formatCount(done)} of ${formatCount(counts.size)} CIDs`);
    }
    const { pageviews, uniqueVisitors } = sumTotals(counts.values());
    const visitors = hasVisitors ? `${formatCount(uniqueVisitors)} visitors` : "no unique_visitors column";
    console.log(`Imported ${formatCount(counts.size)} CIDs: ${formatCount(pageviews)} views, ${visitors}.`);
    const held = counterOf(await store.db.get(keys.cidCount));
    if (held >= settings.maxDistinctCids) {
      console.log(
        `The store holds ${
          formatCount(held)
        } CIDs, so new ones are refused until you raise MAX_DISTINCT_CIDS or prune.`,
      );
    }
  },
};
