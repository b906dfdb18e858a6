import { hash } from "node:crypto";
import type { StoredDay } from "../days/day_rows.ts";
import type { Settings } from "../settings/settings.ts";
import type { Totals } from "../subject.ts";
import type { Day } from "../util/calendar.ts";
import { lazy } from "../util/lazy.ts";
import { unavailable } from "../util/problem.ts";
import type { Bucket } from "./bucket.ts";

interface ArchivedValue {
  category: string;
  value: string;
  count: number;
}

/** One line of JSON with the same columns every day, as Athena and DuckDB want it. */
interface ArchivedDay extends Totals {
  date: Day;
  breakdowns: ArchivedValue[];
}

const digest = (text: string): string => hash("sha256", text).slice(0, 32);
const siteFolder = (siteId: string): string => `siteid=${encodeURIComponent(siteId)}/`;

/** Every view and every event adds to this. */
function weightOf({ pageviews, breakdowns }: ArchivedDay): number {
  return breakdowns.reduce((sum, { count }) => sum + count, pageviews);
}

function dayFolder(siteId: string, day: Day): string {
  const [year, month, date] = day.split("-");
  return `${siteFolder(siteId)}year=${year}/month=${month}/day=${date}/`;
}

/** Sites' closed days, one object each, named by the hash of its content. */
export class Archive {
  readonly #bucket: () => Promise<Bucket>;

  constructor(location: NonNullable<Settings["archive"]>) {
    this.#bucket = lazy(async () =>
      "s3" in location
        ? (await import("./s3_bucket.ts")).s3Bucket(location.s3)
        : (await import("./folder_bucket.ts")).folderBucket(location.folder)
    );
  }

  /**
   * Sees to it that this day's one object holds exactly `stored`, by reading it back, and gives its hash.
   * Undefined if the archive has more of the day, as after the restore of an older backup: that is kept.
   */
  async save(siteId: string, { day, row, breakdowns }: StoredDay): Promise<string | undefined> {
    const archived: ArchivedDay = {
      date: day,
      pageviews: row.pageviews,
      uniqueVisitors: row.uniqueVisitors,
      breakdowns: [...breakdowns].flatMap(([category, rows]) =>
        rows.map(([value, count]) => ({ category, value, count }))
      ),
    };
    const text = `${JSON.stringify(archived)}\n`;
    const name = `${dayFolder(siteId, day)}${digest(text)}.json`;
    const bucket = await this.#bucket();
    if (row.archive && await bucket.get(name) === text) return digest(text);
    const others = (await bucket.list(dayFolder(siteId, day))).filter((other) => other !== name);
    for (const other of others) {
      const content = await bucket.get(other) ?? "";
      if (other.endsWith(`${digest(content)}.json`) && weightOf(JSON.parse(content)) > weightOf(archived)) {
        return undefined;
      }
    }
    await bucket.put(name, text);
    if (await bucket.get(name) !== text) throw new Error(`The archive did not give ${name} back as it was written`);
    for (const other of others) await bucket.remove(other);
    return digest(text);
  }

  async read(siteId: string, day: Day, objectHash: string): Promise<ArchivedValue[]> {
    const text = await (await this.#bucket()).get(`${dayFolder(siteId, day)}${objectHash}.json`).catch(
      (error: unknown) => {
        throw unavailable(`The archive, which holds the breakdowns of ${day}, is not answering.`, error);
      },
    );
    if (text === undefined || digest(text) !== objectHash) {
      throw unavailable(`The archive's object for ${day} is missing or damaged.`);
    }
    return (JSON.parse(text) as ArchivedDay).breakdowns;
  }

  async removeSite(siteId: string): Promise<void> {
    await (await this.#bucket()).clear(siteFolder(siteId));
  }
}
