import * as v from "valibot";
import { changePassword } from "../../lib/accounts/sign_in.ts";
import type { Service } from "../../lib/service.ts";
import { effectiveRole } from "../../lib/sites/access.ts";
import { revokeRole } from "../../lib/sites/changes.ts";
import { sitePath } from "../../lib/sites/paths.ts";
import { siteSubject } from "../../lib/subject.ts";
import { Problem } from "../../lib/util/problem.ts";
import type { Grants } from "../http/access.ts";
import { type Call, networkOf } from "../http/call.ts";
import { requireKeyMaker } from "../http/credentials.ts";
import type { Route } from "../http/route.ts";
import { name, siteFields } from "../schemas.ts";
import { formRoute, type FormState, pageRoute } from "./form.ts";
import { navFor, page, redirect } from "./page.tsx";
import { enter } from "./session.ts";
import { type Membership, Profile } from "./views/profile.tsx";

const NOTICES = new Map([
  ["password", "Your password is changed, and other browsers are signed out."],
  ["revoked", "The key is revoked."],
  ["left", "You have left the site."],
  ["deleted", "The site is deleted, with all its data."],
]);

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
  const notice = NOTICES.get(call.url.searchParams.get("done") ?? "");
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
    fields: v.object({ name, url: siteFields.url, timeZone: v.optional(siteFields.timeZone, "UTC") }),
    act: async ({ service }, fields, { caller }) =>
      redirect(sitePath((await service.sites.create(caller.userId, fields)).id)),
  }),

  formRoute({
    ...onProfile,
    path: "/profile/leave",
    fields: target,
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
    async act({ service }, { target }, { caller }): Promise<Response> {
      await service.apiKeys.revoke(caller.userId, target);
      return redirect("/profile?done=revoked");
    },
  }),

  formRoute({
    ...onProfile,
    path: "/profile/password",
    fields: v.object({ password: v.string(), newPassword: v.string() }),
    async act(call, { password, newPassword }, { caller: { account } }): Promise<Response> {
      if (!account) throw new Problem(403, "Only an account that is signed in can change its password.");
      const user = await changePassword(
        call.service,
        { email: account.email, password, network: networkOf(call) },
        newPassword,
      );
      return enter(call, user, "/profile?done=password");
    },
  }),
];
