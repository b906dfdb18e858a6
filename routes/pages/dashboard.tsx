import { render } from "preact-render-to-string";
import * as v from "valibot";
import { loadOverview } from "../../lib/reports/overview.ts";
import { MAX_RANGE_DAYS } from "../../lib/reports/range.ts";
import type { Source } from "../../lib/reports/source.ts";
import type { Call } from "../http/call.ts";
import type { Caller } from "../http/credentials.ts";
import { inTurn } from "../http/reads.ts";
import { choice, rangeFields, wholeNumber } from "../schemas.ts";
import { html, navFor, page } from "./page.tsx";
import { Dashboard, type Frame } from "./views/dashboard.tsx";
import { Figures } from "./views/figures.tsx";

export const dashboardQuery = v.object({
  ...rangeFields,
  days: v.optional(wholeNumber(1, MAX_RANGE_DAYS)),
  category: v.optional(v.string()),
  part: v.optional(choice("figures")),
});

interface Asked {
  source: Source;
  frame: Frame;
  query: v.InferOutput<typeof dashboardQuery>;
  caller: Caller | undefined;
}

/** The one dashboard, for CIDs and for sites. */
export function dashboardPage(call: Call, asked: Asked): Promise<Response> {
  return inTurn(call, (signal) => readDashboard(call, asked, signal));
}

async function readDashboard(
  call: Call,
  { source, frame, query, caller }: Asked,
  signal: AbortSignal,
): Promise<Response> {
  if (query.part === "figures") {
    return html(
      render(<Figures {...await loadOverview(call.service, { ...source, categories: [] }, { ...query, signal })} />),
    );
  }
  const overview = await loadOverview(call.service, source, { ...query, signal });
  return page(<Dashboard frame={frame} overview={overview} query={query} timeZone={source.timeZone} />, {
    title: frame.title,
    nav: await navFor(call, caller),
  });
}
