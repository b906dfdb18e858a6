import * as v from "valibot";
import { type InvitationLink, joinAs, joinWithNewAccount, readInvitation } from "../../lib/sites/invitations.ts";
import { sitePath } from "../../lib/sites/paths.ts";
import { type Call, param } from "../http/call.ts";
import type { Route } from "../http/route.ts";
import { formRoute, pageRoute, type Show } from "./form.ts";
import { navFor, page, redirect } from "./page.tsx";
import { enter } from "./session.ts";
import { Form, NewPassword, Outcome } from "./views/controls.tsx";

const PATH = "/sites/:id/join/:token";

const linkOf = (call: Call): InvitationLink => ({ siteId: param(call, "id"), token: param(call, "token") });

/** The page is the same whether the address has an account or not: the admin may hold the link too. */
const show: Show<"guest"> = async (call, { caller }, { problem }) => {
  const { site, entry: { value: { email, role } } } = await readInvitation(call.service, linkOf(call));
  return page(
    <section class="narrow">
      <h1>
        Join <bdi>{site.name}</bdi>
      </h1>
      <Outcome problem={problem} />
      <p>
        <b>{email}</b> is invited with the role {role}.
      </p>
      {caller?.account?.email === email ? <Form submit="Accept" /> : (
        <>
          <Form submit="Create account and accept">
            <input type="email" value={email} autocomplete="username" hidden />
            <NewPassword />
          </Form>
          <p>
            Have an account with this address?{" "}
            <a href={`/sign-in?${new URLSearchParams({ next: call.url.pathname })}`}>Sign in to accept</a>
          </p>
        </>
      )}
    </section>,
    { title: "Invitation", nav: await navFor(call, caller), problem },
  );
};

export const joinRoutes: Route[] = [
  pageRoute(PATH, "guest", show),
  formRoute({
    path: PATH,
    access: "guest",
    fields: v.object({ newPassword: v.optional(v.string()) }),
    show,
    async act(call, { newPassword }, { caller }): Promise<Response> {
      const link = linkOf(call);
      if (newPassword !== undefined || !caller?.account) {
        return enter(call, await joinWithNewAccount(call.service, link, newPassword ?? ""), sitePath(link.siteId));
      }
      await joinAs(call.service, link, caller.account);
      return redirect(sitePath(link.siteId));
    },
  }),
];
