import { BUILT_IN_PREFIX } from "../auth/users.ts";
import { Problem } from "../problem.ts";
import type { Service } from "../service.ts";
import { requireRole } from "./access.ts";
import { type Role, roleOf, type Site } from "./site.ts";

export type MemberRole = Exclude<Role, "owner">;

/** Refuses an id that nobody can sign in with, so that a typing slip cannot give a site away for good. */
export async function requireKnownUser({ users, settings }: Service, userId: string): Promise<string> {
  // Any other id may be the `sub` of a token, where tokens are taken.
  const isKnown = userId.startsWith(BUILT_IN_PREFIX) ? await users.byId(userId) : settings.jwt || !settings.auth;
  if (isKnown) return userId;
  throw new Problem(400, "No user has that id. A user's id is on their profile page.");
}

// The functions below give the site after a change by the user `by`, or throw if that user may not make it.

export function withRole(site: Site, userId: string, role: Role | undefined): Site {
  const others = site.members.filter(([member]) => member !== userId);
  return { ...site, members: role ? [...others, [userId, role]] : others };
}

function refuseOwner(site: Site, userId: string): void {
  if (roleOf(site, userId) !== "owner") return;
  throw new Problem(409, "The owner cannot be removed or given another role. Transfer the site first.");
}

export function grantRole(site: Site, { by, userId, role }: { by: string; userId: string; role: MemberRole }): Site {
  requireRole(site, by, "admin");
  refuseOwner(site, userId);
  return withRole(site, userId, role);
}

/** Removes a user who has `role`; without one, whatever their role is. Anyone may remove themselves. */
export function revokeRole(site: Site, { by, userId, role }: { by: string; userId: string; role?: MemberRole }): Site {
  requireRole(site, by, by === userId ? "reader" : "admin");
  refuseOwner(site, userId);
  const held = roleOf(site, userId);
  // A 204 here would let the caller believe that this user has lost access.
  if (held && role && held !== role) throw new Problem(409, `That user's role is ${held}, not ${role}.`);
  return held ? withRole(site, userId, undefined) : site;
}

/** The former owner becomes an admin. */
export function transferSite(site: Site, { by, userId }: { by: string; userId: string }): Site {
  requireRole(site, by, "owner");
  const members = site.members.map(([member, role]): [string, Role] => [member, role === "owner" ? "admin" : role]);
  return withRole({ ...site, members }, userId, "owner");
}
