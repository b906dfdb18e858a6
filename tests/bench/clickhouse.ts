// The same traffic in ClickHouse, laid out as Plausible lays it out: a table of visits and one of hits, and each hit
// with its visit's values, so that no query needs a join. Visitors are estimated, which is its fastest way.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { ROOT } from "../support/process.ts";

const OF_VISIT = ["referrer", "country", "browser", "os", "device"];
const TEXT_COLUMNS = OF_VISIT.map((name) => `${name} LowCardinality(String)`).join();
const TABLE = "ENGINE = MergeTree PARTITION BY toYYYYMM(day) ORDER BY (day, visitor)";
const GAP = 30 * 60_000;

/** Gives `run(sql)`. It needs a `python3` on PATH that has the package `chdb`. */
export function openClickHouse(folder) {
  const child = new Deno.Command("python3", {
    args: [`${ROOT}tests/bench/clickhouse.py`, `${folder}/clickhouse`],
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const input = child.stdin.getWriter();
  const lines = createInterface({ input: Readable.fromWeb(child.stdout) })[Symbol.asyncIterator]();
  return {
    async run(sql) {
      await input.write(new TextEncoder().encode(`${sql.replaceAll("\n", " ")}\n`));
      const { value } = await lines.next();
      if (value === undefined) throw new Error("ClickHouse has stopped. The bench needs python3 with chdb (PyPI).");
      return JSON.parse(value);
    },
    [Symbol.asyncDispose]: () => input.close().catch(() => {}).then(() => child.status),
  };
}

/** In this traffic, every visitor begins with a view. */
function linesOf(day, hits) {
  const latest = new Map();
  return hits.map(({ time, visitor, isView, values }, index) => {
    const valueOf = (category) => values.find(([name]) => name === category)?.[1] ?? "";
    let visit = latest.get(visitor);
    if (!visit || isView && time - visit.time > GAP) {
      latest.set(visitor, visit = { number: index, time, values: OF_VISIT.map(valueOf).join("\t") });
    }
    const gap = time - visit.time;
    visit.time = time;
    if (isView) visit.page = valueOf("pageView");
    return `${day}\t${visitor}\t${visit.number}\t${index}\t${gap}\t${+isView}\t${visit.page}\t${visit.values}\n`;
  }).join("");
}

/** `days` are pairs of a day and its hits. */
export async function fillClickHouse(folder, days) {
  await using database = openClickHouse(folder);
  const file = `${folder}/hits.tsv`, names = OF_VISIT.join();
  for (const [day, hits] of days) Deno.writeTextFileSync(file, linesOf(day, hits), { append: true });
  await database.run(`CREATE TABLE hits (day Date, visitor UInt64, visit UInt32, place UInt32, gap UInt32,
    isView UInt8, pageView LowCardinality(String), ${TEXT_COLUMNS}) ${TABLE}`);
  await database.run(`INSERT INTO hits SELECT day, cityHash64(hash), visit, place, gap, isView, page, ${names}
    FROM file('${file}', TSV, 'day Date, hash String, visit UInt32, place UInt32, gap UInt32, isView UInt8,
    page String, ${TEXT_COLUMNS}')`);
  await database.run(`CREATE TABLE visits (day Date, visitor UInt64, views UInt32, events UInt32, isBounce UInt8,
    seconds UInt32, entryPage LowCardinality(String), exitPage LowCardinality(String), ${TEXT_COLUMNS}) ${TABLE}`);
  await database.run(`INSERT INTO visits SELECT day, visitor, sum(isView), sum(1 - isView), count() = 1,
    intDiv(sumIf(gap, gap <= ${GAP}) + 500, 1000), argMin(pageView, place), argMax(pageView, place), ${names}
    FROM hits GROUP BY day, visitor, visit, ${names}`);
  for (const table of ["hits", "visits"]) await database.run(`OPTIMIZE TABLE ${table} FINAL`);
  Deno.removeSync(file);
}

/** A query for the totals and one for each list. Its list of pages has fewer figures than ours. */
export async function askClickHouse(database, { startDate, endDate, filters: [[category, , [value]]], breakdowns }) {
  const where = `WHERE day BETWEEN '${startDate}' AND '${endDate}' AND ${category} = '${value}'`;
  const figures = "uniq(visitor) AS visitors, count(), sum(views), sum(events), sum(isBounce), sum(seconds)";
  const { ms, rows: [totals] } = await database.run(`SELECT ${figures} FROM visits ${where}`);
  let total = ms;
  for (const list of breakdowns) {
    const from = list === "pageView" ? "uniq(visitor) AS visitors, sum(isView) FROM hits" : `${figures} FROM visits`;
    total += (await database.run(`SELECT ${list}, ${from} ${where} GROUP BY 1 ORDER BY visitors DESC LIMIT 10`)).ms;
  }
  const [, visits, pageviews, events, bounces, seconds] = totals.map(Number);
  return { ms: total, exact: { visits, pageviews, events, bounces, seconds } };
}
