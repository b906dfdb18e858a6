// The pages behind the links in snapshot mail. A GET changes nothing, since mail scanners open links.
import * as v from "valibot";
import { deadLink } from "../../lib/auth/tokens.ts";
import { awaitingConfirmation, confirm, unsubscribe } from "../../lib/sites/subscriptions.ts";
import { param } from "../http/call.ts";
import { type Route, route } from "../http/route.ts";
import { formRoute, pageRoute } from "./form.ts";
import { messagePage, page } from "./page.tsx";
import { Form } from "./views/controls.tsx";

function question(title: string, text: string, submit: string): Response {
  return page(
    <section class="narrow">
      <h1>{title}</h1>
      <p>{text}</p>
      <Form submit={submit} />
    </section>,
    { title },
  );
}

export const subscriptionRoutes: Route[] = [
  pageRoute("/sites/:id/confirm/:token", "anyone", async (call) => {
    const site = await call.service.sites.get(param(call, "id"));
    if (!site) throw deadLink();
    const { address } = awaitingConfirmation(site, { token: param(call, "token"), now: call.service.clock() });
    return question(
      "Get the daily snapshot?",
      `${address} would get the views and visitors of “${site.name}” once a day.`,
      "Confirm",
    );
  }),

  formRoute({
    path: "/sites/:id/confirm/:token",
    access: "anyone",
    fields: v.object({}),
    async act(call): Promise<Response> {
      await confirm(call.service, param(call, "id"), param(call, "token"));
      return messagePage(call, {
        title: "Confirmed",
        text: "The first snapshot comes after the site's next midnight.",
      });
    },
  }),

  pageRoute(
    "/sites/:id/unsubscribe/:token",
    "anyone",
    () => question("Stop the daily snapshot?", "You would get no more mail about this site.", "Unsubscribe"),
  ),

  // A mail service posts here on its user's behalf (RFC 8058), so it comes from anywhere, with any body.
  route({
    method: "POST",
    path: "/sites/:id/unsubscribe/:token",
    access: "anyone",
    async handle(call): Promise<Response> {
      return await unsubscribe(call.service, param(call, "id"), param(call, "token"))
        ? messagePage(call, { title: "Unsubscribed", text: "You get no more mail about this site." })
        : messagePage(call, {
          title: "No snapshot is sent",
          text: "This link's subscription has ended. If mail still comes, use the whole link in the newest one.",
        });
    },
  }),
];
