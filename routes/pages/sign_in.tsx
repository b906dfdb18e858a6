import * as v from "valibot";
import { signIn } from "../../lib/accounts/sign_in.ts";
import { type Call, networkOf } from "../http/call.ts";
import { refuseCrossSite } from "../http/origins.ts";
import { type Route, route } from "../http/route.ts";
import { email } from "../schemas.ts";
import { formRoute, pageRoute, type Show } from "./form.ts";
import { page } from "./page.tsx";
import { enter, leave } from "./session.ts";
import { Field, Form, Outcome } from "./views/controls.tsx";

/** Only a path of this service: a browser reads `//host` and `/\host` as another site. */
function destination({ url }: Call): string {
  const next = url.searchParams.get("next") ?? "";
  return /^\/(?![/\\])[!-~]*$/.test(next) ? next : "/profile";
}

const show: Show<"anyone"> = ({ url, service: { settings } }, _, { problem, typed }) =>
  page(
    <section class="narrow">
      <h1>Sign in</h1>
      <Outcome
        problem={problem}
        notice={url.searchParams.has("reset") ? "Your password is changed. Sign in with it." : undefined}
      />
      <Form submit="Sign in">
        <Field label="Email" name="email" type="email" value={typed?.email} autocomplete="username" />
        <Field label="Password" name="password" type="password" autocomplete="current-password" />
      </Form>
      <p class="about">
        <a href="/reset">Forgot your password?</a>
        <a href="/sign-up">{settings.signup === "open" ? "Sign up" : "No account?"}</a>
      </p>
    </section>,
    { title: "Sign in", problem },
  );

export const signInRoutes: Route[] = [
  pageRoute("/sign-in", "anyone", show),

  formRoute({
    path: "/sign-in",
    access: "anyone",
    fields: v.object({ email, password: v.string() }),
    show,
    act: async (call, fields) =>
      enter(call, await signIn(call.service, { ...fields, network: networkOf(call) }), destination(call)),
  }),

  route({
    method: "POST",
    path: "/sign-out",
    access: "anyone",
    handle(call): Promise<Response> {
      refuseCrossSite(call);
      return leave(call);
    },
  }),
];
