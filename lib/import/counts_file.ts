import { createReadStream } from "node:fs";
import { parse } from "csv-parse";
import { canonicalCid } from "../cid.ts";
import { sumTotals, type Totals } from "../subject.ts";
import { formatCount, quote } from "../util/text.ts";

export interface CountsFile {
  /** By canonical CID. */
  counts: Map<string, Totals>;
  /** Rows whose `cid` is no CID. */
  invalid: { line: number; cid: string; pageviews: string }[];
  hasVisitors: boolean;
}

interface Header {
  delimiter: string;
  line: number;
  names: string[];
}

const MAX_BYTES = 256 * 1024 * 1024;
const LINES_BEFORE_HEADER = 20;
const ALIASES = new Map([["views", "pageviews"], ["visitors", "uniquevisitors"]]);

function columnName(cell: string): string {
  const name = cell.toLowerCase().replace(/[^a-z]/g, "");
  return ALIASES.get(name) ?? name;
}

async function* rowsOf(path: string, delimiter: string): AsyncGenerator<{ line: number; cells: string[] }> {
  const file = createReadStream(path);
  const parser = parse({
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    bom: true,
    info: true,
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: 65_536,
  });
  file.on("error", (error) => parser.destroy(error));
  try {
    for await (
      const { info, record } of file.pipe(parser) as AsyncIterable<{ info: { lines: number }; record: string[] }>
    ) {
      yield { line: info.lines, cells: record.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1")) };
    }
  } finally {
    file.destroy();
  }
}

/** The header tells which separator the file has. A title or empty rows may stand above it. */
async function findHeader(path: string): Promise<Header> {
  let failure: unknown;
  for (const delimiter of [",", ";", "\t", "|"]) {
    try {
      for await (const { line, cells } of rowsOf(path, delimiter)) {
        const names = cells.map(columnName);
        if (names.includes("cid") && names.includes("pageviews")) return { delimiter, line, names };
        if (line > LINES_BEFORE_HEADER) break;
      }
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`None of its first ${LINES_BEFORE_HEADER} lines is a CSV header with the columns cid and pageviews`, {
    cause: failure,
  });
}

/** A count as a spreadsheet may write it: `1234`, `1,234`, `1 234`, `1.234` or `1234.00`. */
function parseCount(text: string): number | undefined {
  const [, plain, grouped] =
    /^(\d+)(?:[.,]00?)?$|^([1-9]\d{0,2}([.,'’\s])\d{3}(?:\3\d{3})*)(?:(?!\3)[.,]00?)?$/.exec(text) ?? [];
  const count = Number((plain ?? grouped)?.replace(/\D/g, ""));
  return count < 1e15 ? count : undefined;
}

/** Reads and checks a whole file, so that a bad row is found before anything is written. */
export async function readCountsFile(path: string): Promise<CountsFile> {
  if ((await Deno.stat(path)).size > MAX_BYTES) {
    throw new Error(`It is over ${MAX_BYTES / 2 ** 20} MiB; split it by CID`);
  }
  const header = await findHeader(path);
  const [cidAt, viewsAt, visitorsAt] = ["cid", "pageviews", "uniquevisitors"].map((name) => {
    if (header.names.indexOf(name) !== header.names.lastIndexOf(name)) {
      throw new Error(`Line ${header.line}: two columns are ${name}`);
    }
    return header.names.indexOf(name);
  }) as [number, number, number];

  const file: CountsFile = { counts: new Map(), invalid: [], hasVisitors: visitorsAt >= 0 };
  const spellings = new Map<string, number>();
  // 12.000 is twelve thousand, unless every count in the file has those three decimals.
  let ambiguous: string | undefined;
  let hasPlainCount = false;

  for await (const { line, cells } of rowsOf(path, header.delimiter)) {
    const spelling = cells[cidAt] ?? "";
    if (line <= header.line || cells.every((cell) => cell === "") || columnName(spelling) === "cid") continue;
    const cid = canonicalCid(spelling);
    if (!cid) {
      file.invalid.push({ line, cid: spelling, pageviews: cells[viewsAt] ?? "" });
      continue;
    }
    if (cells.length <= Math.max(viewsAt, visitorsAt) || cells.slice(header.names.length).some((cell) => cell !== "")) {
      throw new Error(`Line ${line}: it has ${cells.length} cells, and the header has ${header.names.length}`);
    }
    const earlier = spellings.get(spelling);
    if (earlier) {
      throw new Error(`Line ${line}: line ${earlier} has the same CID in the same spelling; keep one of the two`);
    }
    spellings.set(spelling, line);

    const count = (column: string, text: string): number => {
      if (/^\d{1,3}[.,]000$/.test(text)) ambiguous ??= `Line ${line}: ${column} ${quote(text)}`;
      else hasPlainCount = true;
      const value = parseCount(text);
      if (value !== undefined) return value;
      throw new Error(
        `Line ${line}: ${column} ${quote(text)} is not a whole number from 0 to ${formatCount(1e15 - 1)}, in digits`,
      );
    };
    const visitors = cells[visitorsAt];
    const totals = {
      pageviews: count("pageviews", cells[viewsAt] ?? ""),
      uniqueVisitors: visitors ? count("unique_visitors", visitors) : 0,
    };
    const known = file.counts.get(cid);
    file.counts.set(cid, known ? sumTotals([known, totals]) : totals);
  }
  if (ambiguous && !hasPlainCount) {
    throw new Error(`${ambiguous} may have thousands or decimals; save the counts as plain digits`);
  }
  return file;
}
