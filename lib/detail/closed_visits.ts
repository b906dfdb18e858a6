import type { CategoryValue } from "../categories.ts";
import { type Block, COLUMNS } from "./block.ts";
import { ClosedFile } from "./closed_file.ts";
import type { DetailFile } from "./day_detail.ts";

/** All that a closed day keeps of a visit. */
export interface ClosedVisit {
  /** Counted from 1 within the day. 0 is a hit that belongs to no visit. */
  visitor: number;
  seconds: number;
  values: CategoryValue[];
  /** `hour` is an index in `hoursOf` the day. An event has the page of its view. */
  hits: { hour: number; isView: boolean; values: CategoryValue[] }[];
}

function* visitsOf(block: Block, visitorsBefore: number): Generator<ClosedVisit> {
  const columns = COLUMNS.map((category) => ({ category, column: block.column(category) }));
  const custom = block.customValues();
  const valuesAt = (index: number, ofVisit: boolean): CategoryValue[] =>
    columns.filter(({ column }) => column.isOfVisit === ofVisit && column.codeAt(index) !== 0)
      .map(({ category, column }) => [category, column.values.text(column.codeAt(index))]);
  for (let visit = 0; visit < block.visitCount; visit++) {
    const start = block.starts[visit]!, visitor = block.visitors[visit]!;
    yield {
      visitor: visitor && visitorsBefore + visitor,
      seconds: block.seconds.at(visit),
      values: valuesAt(visit, true),
      hits: Array.from({ length: block.starts[visit + 1]! - start }, (_, index) => ({
        hour: block.hours.at(start + index),
        isView: block.isView.at(start + index) === 1,
        values: [...valuesAt(start + index, false), ...custom.get(start + index) ?? []],
      })),
    };
  }
}

/** The visits of a closed day, each visitor's together and in their order. */
export async function* closedVisits(file: DetailFile): AsyncGenerator<ClosedVisit> {
  const closed = await ClosedFile.open(file);
  let visitors = 0;
  for (const entry of closed.entries) {
    yield* visitsOf(await closed.block(entry), visitors);
    visitors += entry.summary.totals[0]!;
  }
}
