// Sign-up and reset: asking for a one-time link, and using one.
import * as v from "valibot";
import { readLink, useLink } from "../../lib/accounts/links.ts";
import { requestLink } from "../../lib/accounts/mailed_links.ts";
import { networkOf, param } from "../http/call.ts";
import type { Route } from "../http/route.ts";
import { email } from "../schemas.ts";
import { formRoute, pageRoute, type Show } from "./form.ts";
import { messagePage, page, redirect } from "./page.tsx";
import { enter } from "./session.ts";
import { Field, Form, NewPassword, Outcome } from "./views/controls.tsx";

const REQUESTS = {
  verify: {
    title: "Sign up",
    lead: "We mail you a link, where you choose a password.",
    sent: "We have sent a link to that address.",
    unavailable:
      "Accounts here are by invitation. Ask the admin of a site to invite you, or ask this service's operator, who runs",
  },
  reset: {
    title: "Reset your password",
    lead: "We mail you a link, where you choose a new one.",
    sent: "If that address has an account, we have sent it a link, which works for an hour.",
    unavailable: "This service sends no mail, so it cannot send you a link. Ask its operator for one, who runs",
  },
};

function requestRoutes(path: string, purpose: keyof typeof REQUESTS): Route[] {
  const { title, lead, sent, unavailable } = REQUESTS[purpose];
  const show: Show<"anyone"> = ({ service: { settings } }, _, { problem, typed }) =>
    page(
      <section class="narrow">
        <h1>{title}</h1>
        <Outcome problem={problem} />
        {(purpose === "verify" ? settings.signup === "open" : settings.mail)
          ? (
            <>
              <p>{lead}</p>
              <Form submit="Send the link">
                <Field label="Email" name="email" type="email" value={typed?.email} autocomplete="username" />
              </Form>
            </>
          )
          : (
            <p>
              {unavailable} <code>deno task admin invite</code> with your address.
            </p>
          )}
        <p>
          <a href="/sign-in">Back to sign-in</a>
        </p>
      </section>,
      { title, problem },
    );
  return [
    pageRoute(path, "anyone", show),
    formRoute({
      path,
      access: "anyone",
      fields: v.object({ email }),
      show,
      async act(call, { email }): Promise<Response> {
        await requestLink(call.service, { purpose, email, network: networkOf(call) });
        return messagePage("Check your mail", sent);
      },
    }),
  ];
}

const showLink: Show<"anyone"> = async (call, _, { problem }) => {
  const { value: link } = await readLink(call.service, param(call, "token"));
  const isNew = link.generation === 0;
  const title = !isNew
    ? "Choose a new password"
    : link.purpose === "verify"
    ? "Verify your address"
    : "Create your account";
  return page(
    <section class="narrow">
      <h1>{title}</h1>
      <Outcome problem={problem} />
      <p>
        {isNew ? "Choose a password for " : "This signs out all browsers and revokes all API keys of "}
        <b>{link.email}</b>.
      </p>
      <Form submit={isNew ? "Create account" : "Change password"}>
        <input type="email" value={link.email} autocomplete="username" hidden />
        <NewPassword />
      </Form>
    </section>,
    { title, problem },
  );
};

export const accountLinkRoutes: Route[] = [
  ...requestRoutes("/sign-up", "verify"),
  ...requestRoutes("/reset", "reset"),
  pageRoute("/link/:token", "anyone", showLink),
  formRoute({
    path: "/link/:token",
    access: "anyone",
    fields: v.object({ newPassword: v.string() }),
    show: showLink,
    async act(call, { newPassword }): Promise<Response> {
      const user = await useLink(call.service, param(call, "token"), newPassword);
      return user.generation === 1 ? enter(call, user, "/profile") : redirect("/sign-in?reset");
    },
  }),
];
