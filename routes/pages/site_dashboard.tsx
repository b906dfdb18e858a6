import { siteSource } from "../../lib/reports/source.ts";
import { effectiveRole } from "../../lib/sites/access.ts";
import { sitePath } from "../../lib/sites/paths.ts";
import { includesRole, type Role, type Site } from "../../lib/sites/site.ts";
import { baseUrl, type Call } from "../http/call.ts";
import { type Route, route } from "../http/route.ts";
import { dashboardPage, dashboardQuery } from "./dashboard.tsx";
import type { Frame } from "./views/dashboard.tsx";
import { SiteEmbed } from "./views/embeds.tsx";
import { RefusedHosts } from "./views/refused_hosts.tsx";

function frameOf(call: Call, site: Site, role: Role | undefined): Frame {
  const url = URL.parse(site.url);
  const optOut = (hash: string): string => new URL(`#pinstats-${hash}`, site.url).href;
  return {
    title: site.name,
    reportPath: `/api/v1${sitePath(site.id)}/report`,
    heading: (
      <>
        <h1>
          <bdi>{site.name}</bdi>
        </h1>
        <p class="about">
          {url && <a href={url.href} rel="noreferrer nofollow">{url.host}</a>}
          {site.public && <span>Public</span>}
          {includesRole(role, "admin") && <a href={`${sitePath(site.id)}/settings`}>Settings</a>}
        </p>
      </>
    ),
    firstSteps: role
      ? (
        <>
          <SiteEmbed base={baseUrl(call)} site={site} gateways={call.service.settings} />
          <p>Then open a page. Its view shows here by itself.</p>
        </>
      )
      : <p>The first view shows here by itself.</p>,
    footer: role && url && (
      <p>
        <a href={optOut("ignore")} rel="noreferrer">Leave my own visits out</a> in this browser, or{" "}
        <a href={optOut("count")} rel="noreferrer">count them again</a>.{" "}
        <a href={optOut("status")} rel="noreferrer">See which holds</a>.
      </p>
    ),
  };
}

export const siteDashboardRoute: Route = route({
  method: "GET",
  path: "/sites/:id",
  access: "viewer",
  query: dashboardQuery,
  async handle(call, { site, caller, query }): Promise<Response> {
    const role = effectiveRole(site, caller?.userId);
    const hosts = role ? await call.service.refusedHosts.of(site) : [];
    const notices = <RefusedHosts siteId={site.id} hosts={hosts} isAdmin={includesRole(role, "admin")} />;
    const frame = { ...frameOf(call, site, role), notices };
    return await dashboardPage(call, { source: await siteSource(call.service, site), frame, query, caller });
  },
});
