import * as v from "valibot";
import { changeOptions, createSite } from "../../lib/sites/changes.ts";
import { deleteSite } from "../../lib/sites/removal.ts";
import { MAX_SITES_PER_USER, type Site, usersIn } from "../../lib/sites/site.ts";
import * as answers from "../answers.ts";
import { json, noContent } from "../http/respond.ts";
import { type Route, route } from "../http/route.ts";
import { siteFields } from "../schemas.ts";

const siteChanges = v.partial(v.strictObject(siteFields));

function describe(site: Site): v.InferOutput<typeof answers.site> {
  const { members: _, subscriptions, ...fields } = site;
  return {
    ...fields,
    owner: usersIn(site, "owner")[0] ?? null,
    admins: usersIn(site, "admin"),
    writers: usersIn(site, "writer"),
    readers: usersIn(site, "reader"),
    emails: subscriptions.filter(({ pending }) => !pending).map(({ address }) => address),
    pendingEmails: subscriptions.filter(({ pending }) => pending).map(({ address }) => address),
  };
}

export const siteRoutes: Route[] = [
  route({
    method: "POST",
    path: "/api/v1/sites",
    access: "user",
    body: v.object({ ...siteChanges.entries, name: siteFields.name, url: siteFields.url }),
    doc: {
      summary: "Create a site",
      answers: {
        201: { description: "The caller owns it.", schema: answers.created },
        403: "The operator has not given the caller the right to create sites.",
        409: `The caller owns ${MAX_SITES_PER_USER} sites.`,
      },
    },
    async handle({ service }, { caller, body }): Promise<Response> {
      const { id } = await createSite(service, caller.userId, body);
      return json({ id }, { status: 201 });
    },
  }),

  route({
    method: "GET",
    path: "/api/v1/sites",
    access: "user",
    doc: {
      summary: "The caller's sites",
      answers: { 200: { description: "Their ids, by role.", schema: answers.sitesByRole } },
    },
    handle: async ({ service }, { caller }) => json(await service.sites.of(caller.userId)),
  }),

  route({
    method: "GET",
    path: "/api/v1/sites/:id",
    access: "reader",
    doc: {
      summary: "A site's settings and members",
      answers: { 200: { description: "The site.", schema: answers.site } },
    },
    handle: (_, { site }) => json(describe(site)),
  }),

  route({
    method: "PATCH",
    path: "/api/v1/sites/:id",
    access: "admin",
    body: siteChanges,
    doc: {
      summary: "Change a site's settings",
      answers: { 200: { description: "The site as it is now.", schema: answers.site } },
    },
    async handle({ service }, { caller, site, body }): Promise<Response> {
      return json(
        describe(await changeOptions(service, { siteId: site.id, by: caller.userId }, body)),
      );
    },
  }),

  route({
    method: "DELETE",
    path: "/api/v1/sites/:id",
    access: "owner",
    doc: { summary: "Delete a site", answers: { 204: "All its data goes, the archive too." } },
    async handle({ service }, { caller, site }): Promise<Response> {
      await deleteSite(service, { id: site.id, by: caller.userId });
      return noContent();
    },
  }),
];
