import * as v from "valibot";
import { explain, Problem } from "../../lib/util/problem.ts";
import type { Access, Grants } from "../http/access.ts";
import type { Call } from "../http/call.ts";
import { refuseCrossSite } from "../http/origins.ts";
import { type Route, route, validate } from "../http/route.ts";

/** What a page shows after one of its forms was refused: why, and what had been typed. */
export interface FormState {
  problem?: Problem;
  typed?: Record<string, string | undefined>;
}

export type Show<A extends Access> = (call: Call, granted: Grants[A], state: FormState) => Response | Promise<Response>;

export function pageRoute<A extends Access>(path: string, access: A, show: Show<A>): Route {
  return route({ method: "GET", path, access, handle: (call, granted) => show(call, granted, {}) });
}

/** What a page says after one of its forms has sent the browser back with `?done=name`. */
export function noticeOf({ url }: Call, notices: Record<string, string>): string | undefined {
  return new Map(Object.entries(notices)).get(url.searchParams.get("done") ?? "");
}

export const checkbox = v.pipe(v.optional(v.string(), ""), v.transform((value) => value !== ""));

interface FormSpec<A extends Access, Fields> {
  path: string;
  access: A;
  fields: v.GenericSchema<unknown, Fields>;
  /** The page that the form is on. */
  show: Show<A>;
  act(call: Call, fields: Fields, granted: Grants[A]): Promise<Response>;
}

/** What a refusal calls each field. */
const LABELS: Record<string, string> = {
  name: "The name",
  url: "The address",
  origins: "Each other host",
  pageParams: "Each page parameter",
  timeZone: "The time zone",
  email: "The email",
  address: "The email",
  newEmail: "The new address",
  token: "The link",
  code: "The code",
  secret: "The key",
  user: "The user",
  password: "The password",
  newPassword: "The new password",
  keyName: "What the key is for",
  member: "The member",
  owner: "The new owner",
  confirmation: "The site's name",
};

/** The target of a form. A refusal shows the form's page again, with the reason and with nothing lost. */
export function formRoute<A extends Access, Fields>({ path, access, fields, show, act }: FormSpec<A, Fields>): Route {
  return route({
    method: "POST",
    path,
    access,
    isForm: true,
    body: v.record(v.string(), v.string()),
    async handle(call, input): Promise<Response> {
      // Also without a session: another site must not sign a visitor in to an account of its choice.
      refuseCrossSite(call);
      try {
        return await act(call, validate(fields, input.body, (path) => LABELS[path.replace(/\..*/, "")] ?? path), input);
      } catch (problem) {
        if (!(problem instanceof Problem) || [401, 404, 410].includes(problem.status)) throw problem;
        if (problem.status >= 500) {
          call.service.log("warn", "unavailable", { route: `POST ${path}`, error: explain(problem) });
        }
        return await show(call, input, { problem, typed: input.body });
      }
    },
  });
}
