import * as v from "valibot";
import { eraseDetail, hasDetail } from "../../lib/days/erase_detail.ts";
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
import { type Grants, isOperator } from "../http/access.ts";
import { baseUrl, type Call } from "../http/call.ts";
import { type Route, validate } from "../http/route.ts";
import { choice, email, siteFields, userId } from "../schemas.ts";
import { editRoute } from "./edits.ts";
import { checkbox, formRoute, type FormState, noticeOf, pageRoute, typedList, typedZone } from "./form.ts";
import { navFor, page, redirect } from "./page.tsx";
import type { Question } from "./question.tsx";
import * as questions from "./site_questions.ts";
import { optionTexts } from "./views/site_options.tsx";
import { type SettingsProps, SiteSettings } from "./views/site_settings.tsx";

const PATH = "/sites/:id/settings";

const NOTICES = {
  saved: "Saved.",
  invited: "The invitation is on its way.",
  asked: "The address gets the snapshot once it has confirmed.",
  subscribed: "That address has confirmed before, so it was not asked again.",
  removed: "Removed.",
  dismissed: "Removed, with any invitations and snapshots of theirs.",
  withdrawn: "The invitation is withdrawn.",
  over: "That invitation was no longer open.",
  transferred: "The site is transferred.",
  erased: "The detail is erased. The sums stay.",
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
    now: service.clock(),
    isOperator: isOperator(caller),
    categories: await service.store.days.customCategories(siteSubject(site.id)),
    hasOldDetail: !site.detail && await hasDetail(service.store, siteSubject(site.id)),
    notice: noticeOf(call, NOTICES),
  };
  return page(<SiteSettings {...props} />, {
    title: `Settings of ${site.name}`,
    nav: await navFor(call, caller),
    problem: state.problem,
  });
}

const done = (site: Site, what: Notice): Response => redirect(`${sitePath(site.id)}/settings?done=${what}`);

interface Row {
  site: Site;
  by: string;
  target: string;
}

/** The button beside a row of one of the page's lists. */
function removal(list: string, { ask, remove }: {
  ask?(service: Service, row: Row): Question | Promise<Question>;
  remove(service: Service, row: Row & { siteId: string }): Promise<Notice | void>;
}): Route {
  return formRoute({
    path: `${PATH}/${list}/remove`,
    access: "admin",
    fields: v.object({ target: v.string() }),
    show,
    ask: ({ service }, { target }, { site, caller }) => ask?.(service, { site, by: caller.userId, target }),
    async act({ service }, { target }, { site, caller }): Promise<Response> {
      const notice = await remove(service, { site, siteId: site.id, by: caller.userId, target });
      return list === "members" && target === caller.userId
        ? redirect("/profile?done=left")
        : done(site, notice ?? "removed");
    },
  });
}

/** An address for a member, and else the id: nothing is learnt of other accounts. */
async function memberLabel({ users }: Service, site: Site, id: string): Promise<string> {
  return (await membersOf(users, site)).find((member) => member.userId === id)?.label ?? id;
}

async function newOwner({ users }: Service, site: Site, typed: string): Promise<string> {
  const id = await userMeantBy(users, site, typed);
  if (id === undefined) throw new Problem(400, "No member has that address. Invite them first.");
  return id;
}

export const siteSettingsRoutes: Route[] = [
  pageRoute(PATH, "admin", show),

  editRoute({
    path: PATH,
    access: "admin",
    fields: {
      name: siteFields.name,
      url: siteFields.url,
      origins: typedList(siteFields.origins),
      pageParams: typedList(siteFields.pageParams),
      timeZone: typedZone,
      public: checkbox,
      publicDetail: checkbox,
      detail: checkbox,
      visitLog: checkbox,
    },
    show,
    current: (_, { site }) => optionTexts(site),
    save: async ({ service }, changes, { site, caller }) =>
      done(await changeOptions(service, { siteId: site.id, by: caller.userId }, changes), "saved"),
  }),

  formRoute({
    path: `${PATH}/detail/erase`,
    access: "admin",
    fields: v.object({}),
    show,
    ask: (_call, _fields, { site }) => questions.erasingDetail(site),
    async act({ service }, _, { site }): Promise<Response> {
      if (site.detail) throw new Problem(409, "Nothing was erased: detail has been turned on again.");
      await eraseDetail(service.store, siteSubject(site.id));
      return done(site, "erased");
    },
  }),

  formRoute({
    path: `${PATH}/members`,
    access: "admin",
    fields: v.object({ member: userId, role: choice("reader", "writer", "admin") }),
    show,
    async ask({ service }, { member, role }, { site, caller }): Promise<Question | undefined> {
      const isSelf = await userMeantBy(service.users, site, member) === caller.userId;
      const stepsDown = isSelf && role !== "admin" && effectiveRole(site, caller.userId) === "admin";
      return stepsDown ? questions.steppingDown(role) : undefined;
    },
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
      const isAsked = await subscribe(service, { siteId: site.id, address, by: caller.userId });
      return done(site, isAsked ? "asked" : "subscribed");
    },
  }),

  removal("members", {
    ask: async (service, { site, by, target }) =>
      target === by ? questions.leaving(site) : questions.removing(site, await memberLabel(service, site, target)),
    remove: (service, { siteId, by, target }) =>
      revokeRole(service, { siteId, by, userId: target }).then(() => "dismissed"),
  }),
  removal("invitations", {
    remove: async (service, row) => await withdrawInvitation(service, row, row.target) ? "withdrawn" : "over",
  }),
  removal("emails", {
    ask: (_, { target }) => questions.stopping(target),
    remove: (service, { siteId, by, target }) => removeSubscription(service, { siteId, by, address: target }),
  }),
  removal("categories", {
    ask: (_, { target }) => questions.hiding(target),
    remove: ({ store }, { siteId, target }) => store.unlistCategory(siteSubject(siteId), target),
  }),

  formRoute({
    path: `${PATH}/owner`,
    access: "owner",
    fields: v.object({ owner: userId }),
    show,
    ask: async ({ service }, { owner }, { site }) =>
      questions.transferring(site, await memberLabel(service, site, await newOwner(service, site, owner))),
    async act({ service }, { owner }, { site, caller }): Promise<Response> {
      const userId = await newOwner(service, site, owner);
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
