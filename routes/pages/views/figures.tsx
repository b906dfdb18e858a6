import type { JSX } from "preact";
import type { Overview } from "../../../lib/reports/overview.ts";
import { percentChange } from "../../../lib/reports/range.ts";
import { countOf, formatCount } from "../../../lib/util/text.ts";

function Change({ now, before, days }: { now: number; before: number; days: number }): JSX.Element {
  const change = percentChange(now, before);
  const period = days === 1 ? "previous day" : `previous ${formatCount(days)} days`;
  if (!change) return <>None in the {period}</>;
  return (
    <>
      <b class={change.startsWith("+") ? "up" : change.startsWith("−") ? "down" : undefined}>{change}</b> vs {period}
    </>
  );
}

/** The totals. The page asks for them again every few seconds, and swaps them in. */
export function Figures({ report, previous, lifetime }: Overview): JSX.Element {
  return (
    <dl class="figures" data-lifetime={lifetime.pageviews}>
      {([["Views", "pageviews"], ["Visitors", "uniqueVisitors"]] as const).map(([label, field]) => (
        <div key={field} class={field}>
          <dt>{label}</dt>
          <dd class="figure">{formatCount(report[field])}</dd>
          <dd>
            <Change now={report[field]} before={previous[field]} days={report.days.length} />
          </dd>
        </div>
      ))}
      <div class="lifetime">
        <dt>All-time views</dt>
        <dd class="figure">{formatCount(lifetime.pageviews)}</dd>
        <dd>from {countOf(lifetime.uniqueVisitors, "visitor")}</dd>
      </div>
    </dl>
  );
}
