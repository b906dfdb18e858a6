import type { JSX } from "preact";
import { Button, MUTED, renderMail } from "../mail/layout.tsx";
import type { Mail } from "../mail/mailer.ts";
import type { Totals } from "../subject.ts";
import { countOf, formatCount } from "../util/text.ts";
import { percentChange } from "./range.ts";
import type { Report } from "./report.ts";
import type { Row } from "../query/tally.ts";

export interface Snapshot {
  siteName: string;
  /** The one day. */
  report: Report;
  /** Undefined where it is no longer kept. */
  dayBefore: Totals | undefined;
  /** Undefined where the service has no pages. */
  dashboardUrl: string | undefined;
}

function Top({ title, rows }: { title: string; rows: Row[] }): JSX.Element {
  const cell = { padding: "6px 0", borderTop: "1px solid #e3e8e8" };
  return (
    <table style={{ width: "100%", marginTop: "24px", borderCollapse: "collapse" }}>
      <tr>
        <th style={{ textAlign: "left", paddingBottom: "6px" }}>{title}</th>
        <th style={{ ...MUTED, textAlign: "right", fontWeight: 400, whiteSpace: "nowrap" }}>Views</th>
      </tr>
      {rows.map(({ value, count }) => (
        <tr key={value}>
          <td style={cell}>
            <bdi>{value}</bdi>
          </td>
          <td style={{ ...cell, paddingLeft: "16px", textAlign: "right", whiteSpace: "nowrap" }}>
            {formatCount(count)}
          </td>
        </tr>
      ))}
    </table>
  );
}

/** One day of a site, as HTML and as plain text. */
export function snapshotMail(
  { siteName, report, dayBefore, dashboardUrl }: Snapshot,
  envelope: Required<Pick<Mail, "to" | "id" | "unsubscribeUrl">>,
): Mail {
  const date = new Date(report.startDate).toLocaleDateString("en-GB", { dateStyle: "full", timeZone: "UTC" });
  const subject = `${siteName}: ${countOf(report.pageviews, "view")} on ${report.startDate}`;
  const figures = ([["Views", "pageviews"], ["Visitors", "uniqueVisitors"]] as const).map(([label, field]) => {
    const change = dayBefore && percentChange(report[field], dayBefore[field]);
    return {
      label,
      count: formatCount(report[field]),
      change: change ? `${change} on the day before` : `${dayBefore ? "none" : "not kept for"} the day before`,
    };
  });
  const tops = ([["Top pages", "pageView"], ["Top referrers", "referrer"]] as const)
    .map(([title, category]) => ({ title, rows: report.breakdowns[category] ?? [] }))
    .filter(({ rows }) => rows.length > 0);

  const text = [
    `${siteName}\n${date}`,
    figures.map(({ label, count, change }) => `${label}: ${count} (${change})`).join("\n"),
    ...tops.map(({ title, rows }) =>
      [title, ...rows.map((row) => `${formatCount(row.count).padStart(8)}  ${row.value}`)].join("\n")
    ),
    ...dashboardUrl ? [`Dashboard: ${dashboardUrl}`] : [],
    `Unsubscribe: ${envelope.unsubscribeUrl}\n`,
  ].join("\n\n");

  const html = renderMail(
    subject,
    <>
      <h1 style={{ margin: 0, fontSize: "20px" }}>
        <bdi>{siteName}</bdi>
      </h1>
      <p style={{ ...MUTED, margin: "2px 0 20px" }}>{date}</p>
      <table role="presentation" style={{ width: "100%", tableLayout: "fixed", borderCollapse: "collapse" }}>
        <tr>
          {figures.map(({ label, count, change }) => (
            <td key={label} style={{ padding: 0, verticalAlign: "top" }}>
              <div style={MUTED}>{label}</div>
              <div style={{ fontSize: "30px", fontWeight: 650, lineHeight: 1.2 }}>{count}</div>
              <div style={MUTED}>{change}</div>
            </td>
          ))}
        </tr>
      </table>
      {tops.map((top) => <Top key={top.title} title={top.title} rows={top.rows} />)}
      {dashboardUrl && <Button href={dashboardUrl}>Open the dashboard</Button>}
      <p style={MUTED}>
        You asked Pinstats for this daily snapshot. <a href={envelope.unsubscribeUrl} style={MUTED}>Unsubscribe</a>
      </p>
    </>,
  );
  return { ...envelope, subject, text, html };
}
