// Our own CSV of hits: `time`, `visitor`, and a column for each category.
import { BUILT_IN_CATEGORIES, EVENT, isReserved, MAX_CATEGORY_LENGTH, SOURCE_CATEGORIES } from "../../categories.ts";
import { fieldsOf } from "../../collect/fields.ts";
import { explain } from "../../util/problem.ts";
import { quote } from "../../util/text.ts";
import { BadFile } from "../files/bad_file.ts";
import { Dates } from "../files/dates.ts";
import { columnName, type Table } from "../files/table.ts";
import { type Reading, referrerUrl } from "../reading.ts";
import { withinBound } from "./custom.ts";
import type { TableFormat } from "./format.ts";

const KNOWN = new Map([...BUILT_IN_CATEGORIES, ...SOURCE_CATEGORIES, EVENT].map((name) => [columnName(name), name]));

/** Each column's category. A column that has none, or that is no category, has undefined. */
function categoriesOf(table: Table): (string | undefined)[] {
  const categories = table.titles.map((title, at) => {
    const name = table.names[at] as string;
    if (title === "" || name === "time" || name === "visitor") return undefined;
    try {
      return KNOWN.get(name) ?? fieldsOf({ [title]: "" }).keys().next().value;
    } catch (error) {
      throw table.headerFault(explain(error).replace(/\.$/, ""));
    }
  });
  const twice = categories.find((category, at) => category !== undefined && categories.indexOf(category) < at);
  if (twice) throw table.headerFault(`two columns are ${twice.slice(0, MAX_CATEGORY_LENGTH)}`);
  return categories;
}

/** A spreadsheet that writes 49,90 puts semicolons or tabs between its cells. */
function withDecimalPoint(value: string, { delimiter }: Table): string {
  if (delimiter === "," || !/^-?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+$/.test(value)) return value;
  if (delimiter === ";" || !/^-?[1-9]\d{0,2},\d{3}$/.test(value)) return value.replaceAll(".", "").replace(",", ".");
  throw new BadFile(`${quote(value)} may have thousands or decimals; save the numbers without a comma`);
}

async function read(table: Table, reading: Reading): Promise<void> {
  const [timeOf, visitorOf] = [table.requiredCell("time"), table.requiredCell("visitor")];
  const categories = categoriesOf(table);
  const isCustom = categories.map((category) => !isReserved(category ?? ""));
  const dates = await Dates.of(table, "time");
  await table.forEach((cells) => {
    const [time, visitor] = [dates.time(timeOf(cells), reading.zone), visitorOf(cells)];
    if (visitor === "") throw new BadFile("visitor is empty");
    const fields = new Map<string, string>();
    let custom = 0;
    for (let at = 0; at < categories.length; at++) {
      const [category, value] = [categories[at], cells[at]];
      if (!category || !value) continue;
      if (!isCustom[at]) fields.set(category, category === "referrer" ? referrerUrl(value) : value);
      else if (withinBound(++custom, reading)) fields.set(category, withDecimalPoint(value, table));
    }
    if (!fields.has("pageView") && !fields.has(EVENT) && custom === 0) {
      throw new BadFile("it has no pageView, no event and no custom category");
    }
    reading.addHit({ fields }, { time, visitor });
  }, reading);
  if (dates.hasLocalTimes) reading.notes.add(`Times that name no zone were read as the site's, ${reading.zone.name}.`);
}

export const HITS: TableFormat = {
  kind: "a file of hits",
  isHeader: (names) => names.includes("time") && names.includes("visitor"),
  read,
};
