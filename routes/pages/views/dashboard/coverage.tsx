import type { JSX } from "preact";
import { isOfSite } from "../../../../lib/dashboard/categories.ts";
import type { Question } from "../../../../lib/dashboard/question.ts";
import { countOf } from "../../../../lib/util/text.ts";
import { dayLabel } from "../labels.ts";
import type { Frame } from "./frame.tsx";

function aboutSums({ board, coverage: { hasDetail, detailed, imported, counted }, filters }: Question): string {
  const days = imported.days + counted.days;
  const some = `${countOf(days, "day")} of this range ${days === 1 ? "has" : "have"} daily sums alone`;
  if (filters.length > 0 && days > 0) return `${some}, which the filters leave out.`;
  if (!hasDetail) {
    const lacking = `${counted.days > 0 || days === 0 ? "visits, " : ""}hours, filters, goals or funnels`;
    return `${board.keepsDetail ? "These days have" : "This site keeps"} daily sums alone, so there are no ${lacking}.`;
  }
  const others = `the ${countOf(detailed.days, "day")} with detail`;
  if (counted.days > 0) {
    return `${some}, so the lists count views. Visits, entry and exit pages, conversions and filters are of ${others}.`;
  }
  return days > 0 ? `${some}, from an import. Goals, funnels and filters are of ${others}.` : "";
}

/** Says which days are gone or lack detail, and what follows for the figures on the page. */
export function CoverageNote(
  { question, frame, partialDays }: { question: Question; frame: Frame; partialDays: number },
): JSX.Element | null {
  const { board, coverage, span } = question;
  const sentences = [
    span.deleted && `Days up to ${dayLabel(span.deleted)} are no longer kept.`,
    aboutSums(question),
    partialDays > 0 &&
    `On ${countOf(partialDays, "day")}, some views came while detail was off. They are in no visit and pass no filter.`,
    coverage.hasDetail && !board.keepsDetail && "Detail is off now.",
  ].filter(Boolean);
  if (!isOfSite(board) || sentences.length === 0) return null;
  return (
    <p id="coverage" class="note quiet">
      {sentences.join(" ")}{" "}
      {!board.keepsDetail && frame.adminPath && <a href={`${frame.adminPath}/settings#detail`}>Turn on detail</a>}
    </p>
  );
}
