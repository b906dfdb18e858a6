// What a CID's routes and a site's have in common.
import * as v from "valibot";
import { resolveRange } from "../../lib/reports/range.ts";
import { buildReport } from "../../lib/reports/report.ts";
import type { Source } from "../../lib/reports/source.ts";
import type { Subject } from "../../lib/subject.ts";
import { dayOf } from "../../lib/util/calendar.ts";
import * as answers from "../answers.ts";
import type { Call } from "../http/call.ts";
import { json, respond } from "../http/respond.ts";
import type { Answer } from "../http/route.ts";
import { categoryList, choice, rangeFields, wholeNumber } from "../schemas.ts";

export const reportQuery = v.object({
  ...rangeFields,
  categories: v.optional(categoryList),
  limit: v.optional(wholeNumber(0, 1000)),
  format: v.optional(choice("json", "csv")),
});

export const REPORT_ANSWER: Answer = {
  description: "By default the last 30 days, with 10 values a category. `limit=0` leaves the breakdowns out.",
  schema: answers.report,
  types: ["text/csv"],
};

export async function reportResponse(
  { service }: Call,
  source: Source,
  query: v.InferOutput<typeof reportQuery>,
): Promise<Response> {
  const { limit = 10, format } = query;
  const range = resolveRange(query, { today: dayOf(service.clock(), source.timeZone), days: 30 });
  const categories = limit === 0 ? [] : query.categories ?? source.categories;
  const report = await buildReport(service.history, { ...range, subjects: source.subjects, categories }, { limit });
  if (format !== "csv") return json(report);
  const { reportCsv } = await import("../../lib/reports/csv.ts");
  const headers = { "content-disposition": `attachment; filename="pinstats_${range.startDate}_${range.endDate}.csv"` };
  return respond(reportCsv(report), "text/csv; charset=utf-8", { headers });
}

export const badgeQuery = v.object({ metric: v.optional(choice("views", "visitors")), label: v.optional(v.string()) });

export const BADGE_ANSWER: Answer = {
  description: "The lifetime count. Fetching it counts nothing.",
  types: ["image/svg+xml"],
};

export async function badgeResponse(
  { service }: Call,
  subject: Subject,
  query: v.InferOutput<typeof badgeQuery>,
): Promise<Response> {
  const { metric = "views", label = metric } = query;
  const totals = await service.store.totals.read(subject);
  const { badgeSvg } = await import("../../lib/reports/badge.ts");
  const svg = badgeSvg(label, metric === "views" ? totals.pageviews : totals.uniqueVisitors);
  return respond(svg, "image/svg+xml; charset=utf-8", { headers: { "content-security-policy": "default-src 'none'" } });
}
