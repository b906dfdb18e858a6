import * as v from "valibot";
import type { Service } from "../../lib/service.ts";
import { effectiveRole, requireRole } from "../../lib/sites/access.ts";
import { createSite, revokeRole } from "../../lib/sites/changes.ts";
import { sitePath } from "../../lib/sites/paths.ts";
import { siteSubject } from "../../lib/subject.ts";
import type { Grants } from "../http/access.ts";
import type { Call } from "../http/call.ts";
import { requireKeyMaker } from "../http/credentials.ts";
import type { Route } from "../http/route.ts";
import { name, siteFields } from "../schemas.ts";
import { formRoute, type FormState, noticeOf, pageRoute, typedZone } from "./form.ts";
import { navFor, page, redirect } from "./page.tsx";
import { leaving } from "./site_questions.ts";
import { type Membership, Profile } from "./views/profile.tsx";

const NOTICES = {
  revoked: "The key is revoked.",
  left: "You have left the site.",
  deleted: "The site is deleted, with all its data.",
};

async function membershipsOf({ sites, store }: Service, userId: string): Promise<Membership[]> {
  const all = await Promise.all(
    Object.values(await sites.of(userId)).flat().map(async (id) => {
      const [site, totals] = await Promise.all([sites.get(id), store.totals.read(siteSubject(id))]);
      const role = site && effectiveRole(site, userId);
      return role ? [{ site, role, totals }] : [];
    }),
  );
  return all.flat().sort((a, b) => a.site.name.localeCompare(b.site.name));
}

async function show(call: Call, { caller }: Grants["user"], state: FormState & { newKey?: string }): Promise<Response> {
  const [memberships, keys] = await Promise.all([
    membershipsOf(call.service, caller.userId),
    call.service.apiKeys.list(caller.userId),
  ]);
  const notice = noticeOf(call, NOTICES);
  return page(<Profile account={caller.account} memberships={memberships} keys={keys} notice={notice} {...state} />, {
    title: "Your sites",
    nav: await navFor(call, caller),
    problem: state.problem,
  });
}

const onProfile = { access: "user", show } as const;
const target = v.object({ target: v.string() });

export const profileRoutes: Route[] = [
  pageRoute("/profile", "user", show),

  formRoute({
    ...onProfile,
    path: "/sites",
    fields: v.object({ name, url: siteFields.url, timeZone: typedZone }),
    act: async ({ service }, fields, { caller }) =>
      redirect(sitePath((await createSite(service, caller.userId, fields)).id)),
  }),

  formRoute({
    ...onProfile,
    path: "/profile/leave",
    fields: target,
    ask: async ({ service }, { target }, { caller }) =>
      leaving(requireRole(await service.sites.get(target), caller.userId, "reader")),
    async act({ service }, { target }, { caller: { userId } }): Promise<Response> {
      await revokeRole(service, { siteId: target, by: userId, userId });
      return redirect("/profile?done=left");
    },
  }),

  formRoute({
    ...onProfile,
    path: "/profile/keys",
    fields: v.object({ keyName: name }),
    async act(call, { keyName }, granted): Promise<Response> {
      const { key } = await call.service.apiKeys.create(requireKeyMaker(granted.caller), keyName);
      return show(call, granted, { newKey: key });
    },
  }),

  formRoute({
    ...onProfile,
    path: "/profile/keys/revoke",
    fields: target,
    ask: async ({ service }, { target }, { caller }) => ({
      title: `Revoke the key “${(await service.apiKeys.get(caller.userId, target)).name}”?`,
      text: "Whatever uses it stops working at once, and it cannot be brought back.",
      submit: "Revoke",
    }),
    async act({ service }, { target }, { caller }): Promise<Response> {
      await service.apiKeys.revoke(caller.userId, target);
      return redirect("/profile?done=revoked");
    },
  }),
];
