import { snippetHtml } from "../../lib/embeds.ts";
import { requireName } from "../../lib/name.ts";
import { readableHost } from "../../lib/net/hosts.ts";
import { releasesOf } from "../../lib/reports/releases.ts";
import { nameSource } from "../../lib/reports/source.ts";
import { baseUrl, type Call, param } from "../http/call.ts";
import { type Route, route } from "../http/route.ts";
import { dashboardPage, dashboardQuery } from "./dashboard.tsx";
import { Copyable } from "./views/controls.tsx";
import type { Frame } from "./views/dashboard.tsx";
import { WhereViewsCount } from "./views/embeds.tsx";
import { shortCid } from "./views/labels.ts";
import { Releases } from "./views/releases.tsx";

async function frameOf(call: Call, name: string, { isWhole }: { isWhole: boolean }): Promise<Frame> {
  const title = name.includes(".") ? readableHost(name) : shortCid(name);
  return {
    title,
    reportPath: `/api/v1/names/${name}/report`,
    heading: (
      <>
        <h1>
          <bdi>{title}</bdi>
        </h1>
        {title !== name && <p class="cid">{name}</p>}
      </>
    ),
    firstSteps: (
      <>
        <p>
          Paste this right after{" "}
          <code>{"<body>"}</code>, publish the page under this name, and open it by the name. Each later release adds to
          the same history.
        </p>
        <Copyable label="the embed" text={await snippetHtml(baseUrl(call), { pixel: true })} />
        <WhereViewsCount gateways={call.service.settings} />
      </>
    ),
    more: isWhole && <Releases releases={await releasesOf(call.service, name)} />,
    footer: undefined,
  };
}

export const namePageRoute: Route = route({
  method: "GET",
  path: "/name/:name",
  access: "guest",
  query: dashboardQuery,
  async handle(call, { query, caller }): Promise<Response> {
    const name = requireName(param(call, "name"));
    const frame = await frameOf(call, name, { isWhole: query.part === undefined });
    return await dashboardPage(call, { source: nameSource(call.service, name), frame, query, caller });
  },
});
