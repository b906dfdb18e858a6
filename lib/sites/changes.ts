// What a user can do to a site. Each checks the user's role again in its commit, since roles race.
import { BUILT_IN_PREFIX, isUserId } from "../auth/users.ts";
import type { Settings } from "../settings/settings.ts";
import { Problem } from "../util/problem.ts";
import { requireRole } from "./access.ts";
import { type InvitationParts, withdrawIn } from "./invitations.ts";
import { type MemberRole, roleOf, type Site, type SiteOptions, usersIn, withRole } from "./site.ts";

interface Parts extends InvitationParts {
  settings: Settings;
}

interface Change {
  siteId: string;
  /** The user who asks for it. */
  by: string;
}

interface MemberChange extends Change {
  userId: string;
}

export function changeOptions(
  { sites }: Parts,
  { siteId, by }: Change,
  options: Partial<SiteOptions>,
): Promise<Site> {
  return sites.update(siteId, (site) => ({ ...requireRole(site, by, "admin"), ...options }));
}

/** Refuses an id that nobody can sign in with, so that a typing slip cannot give a site away for good. */
async function requireKnownUser({ users, settings }: Parts, userId: string): Promise<void> {
  // Any other id may be the `sub` of a token, where tokens are taken.
  const isKnown = userId.startsWith(BUILT_IN_PREFIX) ? await users.byId(userId) : settings.jwt || !settings.auth;
  if (!isKnown) throw new Problem(400, "No user has that id. A user's id is on their profile page.");
}

/** Also withdraws the user's open invitation, with which they could undo the change. */
async function changeMember(
  parts: Parts,
  { siteId, userId }: MemberChange,
  change: (site: Site) => Site,
): Promise<void> {
  const account = isUserId(userId) ? await parts.users.byId(userId) : undefined;
  await parts.sites.update(siteId, async (site, write) => {
    const changed = change(site);
    if (account && changed !== site) await withdrawIn(parts, write, { siteId, email: account.email });
    return changed;
  });
}

function refuseOwner(site: Site, userId: string): void {
  if (roleOf(site, userId) !== "owner") return;
  throw new Problem(409, "The owner cannot be removed or given another role. Transfer the site first.");
}

export async function grantRole(parts: Parts, asked: MemberChange, role: MemberRole): Promise<void> {
  await requireKnownUser(parts, asked.userId);
  await changeMember(parts, asked, (site) => {
    refuseOwner(requireRole(site, asked.by, "admin"), asked.userId);
    return withRole(site, asked.userId, role);
  });
}

/** Removes a user who has `role`; without one, whatever their role is. Anyone may remove themselves. */
export function revokeRole(parts: Parts, asked: MemberChange, role?: MemberRole): Promise<void> {
  const { by, userId } = asked;
  return changeMember(parts, asked, (site) => {
    refuseOwner(requireRole(site, by, by === userId ? "reader" : "admin"), userId);
    const held = roleOf(site, userId);
    // A 204 here would let the caller believe that this user has lost access.
    if (held && role && held !== role) throw new Problem(409, `That user's role is ${held}, not ${role}.`);
    return held ? withRole(site, userId, undefined) : site;
  });
}

/** The former owner becomes an admin. */
export async function transferSite(parts: Parts, asked: MemberChange): Promise<void> {
  await requireKnownUser(parts, asked.userId);
  await changeMember(parts, asked, (site) => {
    const [owner] = usersIn(requireRole(site, asked.by, "owner"), "owner");
    return withRole(owner === undefined ? site : withRole(site, owner, "admin"), asked.userId, "owner");
  });
}
