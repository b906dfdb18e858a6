import * as v from "valibot";
import type { Service } from "../../lib/service.ts";
import { effectiveRole } from "../../lib/sites/access.ts";
import { changeOptions, grantRole, revokeRole, transferSite, withdrawInvitation } from "../../lib/sites/changes.ts";
import { refusedAddresses } from "../../lib/sites/deliveries.ts";
import { invite, openInvitations } from "../../lib/sites/invitations.ts";
import { membersOf, userMeantBy } from "../../lib/sites/members.ts";
import { sitePath } from "../../lib/sites/paths.ts";
import { deleteSite, requireName } from "../../lib/sites/removal.ts";
import type { Site } from "../../lib/sites/site.ts";
import { removeSubscription, subscribe } from "../../lib/sites/subscriptions.ts";
import { siteSubject } from "../../lib/subject.ts";
import { Problem } from "../../lib/util/problem.ts";
import { splitList } from "../../lib/util/text.ts";
import { type Grants, isOperator } from "../http/access.ts";
import { baseUrl, type Call } from "../http/call.ts";
import { type Route, validate } from "../http/route.ts";
import { choice, email, siteFields, userId } from "../schemas.ts";
import { checkbox, formRoute, type FormState, noticeOf, pageRoute } from "./form.ts";
import { navFor, page, redirect } from "./page.tsx";
import { type SettingsProps, SiteSettings } from "./views/site_settings.tsx";

const PATH = "/sites/:id/settings";

const NOTICES = {
  saved: "Saved.",
  invited: "The invitation is on its way.",
  asked: "The address gets the snapshot once it has confirmed.",
  removed: "Removed.",
  dismissed: "Removed, with any invitations and snapshots of theirs.",
  withdrawn: "The invitation is withdrawn.",
  over: "That invitation was no longer open.",
  transferred: "The site is transferred.",
};

type Notice = keyof typeof NOTICES;

async function show(
  call: Call,
  { site, caller }: Grants["admin"],
  state: FormState & { invitationUrl?: string },
): Promise<Response> {
  const { service } = call;
  const props: SettingsProps = {
    ...state,
    site,
    base: baseUrl(call),
    gateways: service.settings,
    isOwner: effectiveRole(site, caller.userId) === "owner",
    sendsMail: service.mailer !== undefined,
    members: await membersOf(service.users, site),
    invitations: await openInvitations(service, site),
    refused: await refusedAddresses(service.db, site),
    isOperator: isOperator(caller),
    categories: await service.store.days.customCategories(siteSubject(site.id)),
    notice: noticeOf(call, NOTICES),
  };
  return page(<SiteSettings {...props} />, {
    title: `Settings of ${site.name}`,
    nav: await navFor(call, caller),
    problem: state.problem,
  });
}

const done = (site: Site, what: Notice): Response => redirect(`${sitePath(site.id)}/settings?done=${what}`);

/** The button beside a row of one of the page's lists. */
function removal(
  list: string,
  remove: (service: Service, asked: { siteId: string; by: string; target: string }) => Promise<Notice | void>,
): Route {
  return formRoute({
    path: `${PATH}/${list}/remove`,
    access: "admin",
    fields: v.object({ target: v.string() }),
    show,
    async act({ service }, { target }, { site, caller }): Promise<Response> {
      const notice = await remove(service, { siteId: site.id, by: caller.userId, target });
      return list === "members" && target === caller.userId
        ? redirect("/profile?done=left")
        : done(site, notice ?? "removed");
    },
  });
}

const typedList = (list: v.GenericSchema): v.GenericSchema<unknown, string[]> =>
  v.pipe(
    v.optional(v.string(), ""),
    v.transform((text): unknown => splitList(text)),
    list as v.GenericSchema<unknown, string[]>,
  );

export const siteSettingsRoutes: Route[] = [
  pageRoute(PATH, "admin", show),

  formRoute({
    path: PATH,
    access: "admin",
    fields: v.object({
      name: siteFields.name,
      url: v.optional(siteFields.url),
      origins: typedList(siteFields.origins),
      pageParams: typedList(siteFields.pageParams),
      timeZone: v.optional(siteFields.timeZone, "UTC"),
      public: checkbox,
      visitLog: checkbox,
    }),
    show,
    async act({ service }, fields, { site, caller }): Promise<Response> {
      return done(
        await changeOptions(service, { siteId: site.id, by: caller.userId }, fields),
        "saved",
      );
    },
  }),

  formRoute({
    path: `${PATH}/members`,
    access: "admin",
    fields: v.object({ member: userId, role: choice("reader", "writer", "admin") }),
    show,
    async act(call, { member, role }, granted): Promise<Response> {
      const { service } = call;
      const { site, caller: { userId: by } } = granted;
      const userId = await userMeantBy(service.users, site, member);
      if (userId === undefined) {
        const path = await invite(service, site.id, { email: validate(email, member, () => "The member"), role, by });
        return path ? show(call, granted, { invitationUrl: baseUrl(call) + path }) : done(site, "invited");
      }
      await grantRole(service, { siteId: site.id, by, userId }, role);
      return userId === by && role !== "admin" ? redirect(sitePath(site.id)) : done(site, "saved");
    },
  }),

  formRoute({
    path: `${PATH}/emails`,
    access: "admin",
    fields: v.object({ address: email }),
    show,
    async act({ service }, { address }, { site, caller }): Promise<Response> {
      await subscribe(service, { siteId: site.id, address, by: caller.userId });
      return done(site, "asked");
    },
  }),

  removal(
    "members",
    (service, { siteId, by, target }) => revokeRole(service, { siteId, by, userId: target }).then(() => "dismissed"),
  ),
  removal(
    "invitations",
    async (service, asked) => await withdrawInvitation(service, asked, asked.target) ? "withdrawn" : "over",
  ),
  removal("emails", (service, { siteId, by, target }) => removeSubscription(service, { siteId, by, address: target })),
  removal("categories", ({ store }, { siteId, target }) => store.unlistCategory(siteSubject(siteId), target)),

  formRoute({
    path: `${PATH}/owner`,
    access: "owner",
    fields: v.object({ owner: userId }),
    show,
    async act({ service }, { owner }, { site, caller }): Promise<Response> {
      const userId = await userMeantBy(service.users, site, owner);
      if (userId === undefined) throw new Problem(400, "No member has that address. Invite them first.");
      await transferSite(service, { siteId: site.id, by: caller.userId, userId });
      return done(site, "transferred");
    },
  }),

  formRoute({
    path: `${PATH}/delete`,
    access: "owner",
    fields: v.object({ confirmation: v.string() }),
    show,
    async act({ service }, { confirmation }, { site, caller }): Promise<Response> {
      await deleteSite(service, { id: requireName(site, confirmation).id, by: caller.userId });
      return redirect("/profile?done=deleted");
    },
  }),
];
