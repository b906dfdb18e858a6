import type { Service } from "../../lib/service.ts";
import { Problem } from "../../lib/util/problem.ts";
import { dispatcher, type Handler } from "../http/dispatch.ts";
import { problemResponse } from "../http/respond.ts";
import type { Route } from "../http/route.ts";
import { accountRoutes } from "./account.tsx";
import { accountLinkRoutes } from "./account_links.tsx";
import { assetRoutes } from "./assets.ts";
import { cidPageRoutes } from "./cids.tsx";
import { goalPageRoutes } from "./goals.tsx";
import { importRoutes } from "./imports.tsx";
import { joinRoutes } from "./join.tsx";
import { operatorRoutes } from "./operator.tsx";
import { operatorSiteRoutes } from "./operator_site.tsx";
import { operatorUserRoutes } from "./operator_user.tsx";
import { problemPage } from "./problem_page.ts";
import { profileRoutes } from "./profile.tsx";
import { providerRoutes } from "./provider.ts";
import { allowHostRoute } from "./refused_hosts.ts";
import { secondFactorRoutes } from "./second_factor.tsx";
import { sharedDashboardRoute } from "./shared_dashboard.tsx";
import { sharePageRoutes } from "./shares.tsx";
import { signInRoutes } from "./sign_in.tsx";
import { siteDashboardRoute } from "./site_dashboard.tsx";
import { siteSettingsRoutes } from "./site_settings.tsx";
import { subscriptionRoutes } from "./subscriptions.tsx";

/** The links in snapshot mail have to work, also under `HEADLESS`. */
const MAIL_ROUTES = [...subscriptionRoutes, ...assetRoutes];

export const PAGE_ROUTES: readonly Route[] = [
  ...cidPageRoutes,
  siteDashboardRoute,
  sharedDashboardRoute,
  ...sharePageRoutes,
  ...goalPageRoutes,
  ...siteSettingsRoutes,
  ...importRoutes,
  allowHostRoute,
  ...profileRoutes,
  ...accountRoutes,
  ...secondFactorRoutes,
  ...operatorRoutes,
  ...operatorUserRoutes,
  ...operatorSiteRoutes,
  ...signInRoutes,
  ...providerRoutes,
  ...accountLinkRoutes,
  ...joinRoutes,
  ...MAIL_ROUTES,
];

export function pageHandler(service: Service): Handler {
  const { headless, mail } = service.settings;
  return dispatcher(service, {
    routes: !headless ? PAGE_ROUTES : mail ? MAIL_ROUTES : [],
    cors: false,
    renderProblem: (call, problem) =>
      headless && problem.status === 404 ? problemResponse(problem) : problemPage(call, problem),
    otherwise: () => Promise.reject(new Problem(404, "There is nothing at this path.")),
  });
}
