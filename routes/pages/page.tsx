import { STATUS_CODES } from "node:http";
import type { JSX } from "preact";
import { render } from "preact-render-to-string";
import type { Problem } from "../../lib/util/problem.ts";
import { isOperator } from "../http/access.ts";
import type { Call } from "../http/call.ts";
import type { Caller } from "../http/credentials.ts";
import { problemHeaders, respond } from "../http/respond.ts";
import { Layout, type Nav } from "./views/layout.tsx";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  // The path of a link in snapshot mail must not reach another site.
  "referrer-policy": "same-origin",
};

export function html(markup: string, problem?: Problem): Response {
  const headers = { ...HEADERS, ...problem && problemHeaders(problem) };
  return respond(markup, "text/html; charset=utf-8", { status: problem?.status, headers });
}

export interface PageOptions {
  title: string;
  /** Undefined for a page that has no use for the navigation. */
  nav?: Nav;
  /** Gives the page its status. */
  problem?: Problem;
}

export function page(content: JSX.Element, { title, nav, problem }: PageOptions): Response {
  return html(`<!doctype html>${render(<Layout title={title} nav={nav}>{content}</Layout>)}`, problem);
}

/** A service that has no accounts, and lets nobody sign up, shows no sign of them. */
export async function navFor({ service: { settings, users } }: Call, caller: Caller | undefined): Promise<Nav> {
  if (caller) return { sites: true, account: caller.account !== undefined, operator: isOperator(caller) };
  return { signIn: settings.signup !== "invite" || await users.any() };
}

export function redirect(location: string): Response {
  return new Response(null, { status: 303, headers: { location, "cache-control": "no-store" } });
}

/** A page that says one thing. */
export function messagePage(title: string, text: string, problem?: Problem): Response {
  return page(
    <section class="narrow">
      <h1>{title}</h1>
      <p>{text}</p>
    </section>,
    { title, problem },
  );
}

const TITLES: Record<number, string> = {
  400: "Something in that is not right",
  403: "You cannot do that",
  404: "Not found",
  410: "This link no longer works",
  503: "Not available just now",
};

/** The page that has the form which posts to `path`. */
function pageOfForm(path: string): string {
  return /^\/(sites\/[^/]+\/settings|operator(\/(users|sites)\/[^/]+)?|account|address\/use)/.exec(path)?.[0] ??
    "/profile";
}

export function problemPage({ request: { method }, url }: Call, problem: Problem): Response {
  const { status, message } = problem;
  // A refused form leaves its target in the address bar, where a person may open it again.
  if (status === 405 && method === "GET") return redirect(pageOfForm(url.pathname));
  if (status !== 401) return messagePage(TITLES[status] ?? STATUS_CODES[status] ?? "Error", message, problem);
  const next = method === "POST" ? pageOfForm(url.pathname) : url.pathname + url.search;
  return redirect(`/sign-in?${new URLSearchParams({ next })}`);
}
