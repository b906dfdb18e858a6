import { API_KEY_PREFIX } from "../lib/auth/api_keys.ts";
import type { User } from "../lib/auth/users.ts";
import { Problem } from "../lib/problem.ts";
import { requireRole } from "../lib/sites/access.ts";
import { EVERYONE, type Role, type Site } from "../lib/sites/site.ts";
import { baseUrl, type Call, param } from "./call.ts";
import { sessionToken } from "./cookie.ts";

export interface Caller {
  userId: string;
  by: "jwt" | "key" | "cookie" | "nothing";
  /** Set for a caller with a cookie. */
  account?: User;
}

/** Who may call a route, and what its handler then knows. The site is the one of the path's `:id`. */
export type Grants = Record<Role, { caller: Caller; site: Site }> & {
  /** Credentials are not looked at. */
  anyone: unknown;
  /** Anyone, known by name if they have credentials. */
  guest: { caller: Caller | undefined };
  user: { caller: Caller };
  /** A reader, or anyone if the site is public. */
  viewer: { caller: Caller | undefined; site: Site };
};

export type Access = keyof Grants;

export function bearerToken({ request }: Call): string | undefined {
  const header = request.headers.get("authorization");
  return header === null ? undefined : /^Bearer +(\S+)$/i.exec(header)?.[1];
}

/** The caller that `Authorization` names. Bad credentials are a 401, never the same as none. */
export async function bearerOf(call: Call): Promise<Caller | undefined> {
  const { apiKeys, verifyJwt, settings } = call.service;
  const token = bearerToken(call);
  if (token === undefined) return undefined;
  if (!settings.auth) return { userId: EVERYONE, by: "nothing" };
  if (token.startsWith(API_KEY_PREFIX)) {
    const userId = await apiKeys.userIdOf(token);
    // A key that was made under AUTH=off must not stay all-powerful.
    if (userId && userId !== EVERYONE) return { userId, by: "key" };
    throw new Problem(401, "The API key is unknown or has been revoked.");
  }
  if (verifyJwt) return { userId: await verifyJwt(token), by: "jwt" };
  throw new Problem(401, "The token is no API key, and this service takes no JWTs.");
}

/** A browser adds cookies to requests that other sites make it send, but it also says where they come from. */
export function refuseCrossSite(call: Call): void {
  const { method, headers } = call.request;
  if (method === "GET" || method === "HEAD") return;
  const [site, origin] = [headers.get("sec-fetch-site"), headers.get("origin")];
  const isOwn = site === null
    ? origin === null || [baseUrl(call), call.url.origin].includes(origin)
    : ["same-origin", "none"].includes(site);
  if (!isOwn) throw new Problem(403, "This request came from another site.");
}

async function callerOf(call: Call): Promise<Caller | undefined> {
  const { settings, sessions } = call.service;
  if (!settings.auth) {
    const origin = call.request.headers.get("origin") ?? "";
    if (!settings.corsOrigins.some((allowed) => allowed === origin || allowed === "*")) refuseCrossSite(call);
    return { userId: EVERYONE, by: "nothing" };
  }
  const bearer = await bearerOf(call);
  if (bearer) return bearer;
  const token = sessionToken(call);
  const account = token && await sessions.userOf(token);
  if (!account) return undefined;
  refuseCrossSite(call);
  return { userId: account.id, by: "cookie", account };
}

async function grant(call: Call, access: Exclude<Access, "anyone">): Promise<Grants[typeof access]> {
  const caller = await callerOf(call);
  if (access === "guest") return { caller };
  const site = access === "user" ? undefined : await call.service.sites.get(param(call, "id"));
  if (access === "viewer" && site?.public) return { caller, site };
  if (!caller) throw new Problem(401, "This needs an API key or a JWT in an Authorization: Bearer header.");
  if (access === "user") return { caller };
  return { caller, site: requireRole(site, caller.userId, access === "viewer" ? "reader" : access) };
}

/** Throws 401 without credentials, 404 for one who is no member, and 403 for too low a role. */
export function authorize<A extends Access>(call: Call, access: A): Promise<Grants[A]> | undefined {
  return access === "anyone" ? undefined : grant(call, access as Exclude<Access, "anyone">) as Promise<Grants[A]>;
}
