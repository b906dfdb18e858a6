import type { ComponentChildren, JSX } from "preact";
import { NONE } from "../../../lib/categories.ts";
import { DEFAULT_DAYS, type Overview, type OverviewQuery } from "../../../lib/reports/overview.ts";
import { Breakdown } from "./breakdown.tsx";
import { Chart, type ChartProps } from "./chart.tsx";
import { Field } from "./controls.tsx";
import { Figures } from "./figures.tsx";
import { categoryTitle, dayLabel, valueLabel } from "./labels.ts";

/** What differs between a CID's dashboard and a site's. */
export interface Frame {
  title: string;
  heading: ComponentChildren;
  /** The path of the API's report on the same subjects. */
  reportPath: string;
  /** How to get the first view. */
  firstSteps: ComponentChildren;
  /** Cards that go above the figures, and below the breakdowns. */
  notices?: ComponentChildren;
  more?: ComponentChildren;
  footer: ComponentChildren;
}

interface Props {
  frame: Frame;
  overview: Overview;
  query: OverviewQuery;
  timeZone: string;
}

const PRESETS = [[1, "Today"], [7, "7 days"], [30, "30 days"], [90, "90 days"], [365, "Year"]] as const;

/** These show even when no view had a value. The others would only be noise then. */
const ALWAYS_SHOWN = ["pageView", "referrer"];

function href(query: Record<string, string | number | undefined>): string {
  const set = Object.entries(query).filter(([, value]) => value !== undefined);
  return `?${new URLSearchParams(set.map(([name, value]) => [name, `${value}`]))}`;
}

function RangePicker({ frame, overview: { report }, query }: Props): JSX.Element {
  const { category } = query;
  const { startDate, endDate } = report;
  const preset = query.days ?? (query.startDate || query.endDate ? undefined : DEFAULT_DAYS);
  return (
    <div class="toolbar">
      <nav class="presets" aria-label="Range">
        {PRESETS.map(([days, label]) => (
          <a key={days} href={href({ days, category })} aria-current={days === preset ? "true" : undefined}>{label}</a>
        ))}
      </nav>
      <details class="custom">
        <summary>
          {startDate === endDate ? dayLabel(startDate) : `${dayLabel(startDate)} – ${dayLabel(endDate)}`}
        </summary>
        <form class="card form">
          <Field label="From" name="startDate" type="date" value={startDate} />
          <Field label="To" name="endDate" type="date" value={endDate} />
          {category !== undefined && <input type="hidden" name="category" value={category} />}
          <button type="submit" class="primary">Apply</button>
        </form>
      </details>
      <a
        class="button"
        href={frame.reportPath + href({ startDate, endDate, categories: category, limit: 1000, format: "csv" })}
        aria-label="Download CSV"
      >
        CSV
      </a>
    </div>
  );
}

function chartOf({ report: { days }, series }: Overview, category = ""): ChartProps {
  return {
    title: `${series ? categoryTitle(category) : "Views and visitors"} by day`,
    days: days.map(({ date }) => date),
    lines: series
      ? [...series].map(([value, counts]) => [valueLabel(category, value), counts])
      : [["Views", days.map((day) => day.pageviews)], ["Visitors", days.map((day) => day.uniqueVisitors)]],
    isBreakdown: series !== undefined,
  };
}

export function Dashboard(props: Props): JSX.Element {
  const { frame, overview, query, timeZone } = props;
  const { category, days, startDate, endDate } = query;
  const range = { days, startDate, endDate };
  const breakdowns = Object.entries(overview.report.breakdowns).filter(([name, rows]) =>
    rows.some(({ value }) => value !== NONE || category !== undefined || ALWAYS_SHOWN.includes(name))
  );
  const hasData = overview.report.pageviews > 0 || breakdowns.length > 0;
  const isNew = !hasData && overview.lifetime.pageviews === 0;
  return (
    <>
      <div class="title">
        <div>{frame.heading}</div>
        {!isNew && <RangePicker {...props} />}
      </div>
      <div class="notices">{frame.notices}</div>
      <section class="card panel" aria-label="Traffic">
        <div data-live={href({ ...range, part: "figures" })}>
          <Figures {...overview} />
        </div>
        {hasData && category !== undefined && (
          <h2>
            <bdi>{categoryTitle(category)}</bdi> by day
          </h2>
        )}
        {hasData && <Chart {...chartOf(overview, category)} />}
        {!hasData && !isNew && <p class="empty">No views in this range. Try a longer one.</p>}
        {isNew && (
          <div class="empty">
            <h2>No views yet</h2>
            {frame.firstSteps}
          </div>
        )}
      </section>
      <div class={category === undefined ? "grid" : "grid single"}>
        {breakdowns.map(([name, rows]) => (
          <Breakdown
            key={name}
            category={name}
            rows={rows}
            link={category === undefined
              ? { href: href({ ...range, category: name }), text: "Chart and more" }
              : { href: href(range), text: "All breakdowns" }}
          />
        ))}
        {frame.more}
      </div>
      <footer>
        {frame.footer}
        <p>
          Days end at midnight, {timeZone.replaceAll("_", " ")}. A visitor counts once a day.
          {breakdowns.some(([name]) => name === "country") && (
            <>
              {" "}
              <a href="https://db-ip.com/">IP Geolocation by DB-IP</a>.
            </>
          )}
        </p>
      </footer>
    </>
  );
}
