import type { Users } from "../auth/users.ts";
import { type Role, ROLES, type Site } from "./site.ts";

export interface Member {
  userId: string;
  role: Role;
  /** An account's address, or else the id. */
  label: string;
}

/** The owner first. */
export async function membersOf(users: Users, site: Site): Promise<Member[]> {
  const members = await Promise.all(
    site.members.map(async ([userId, role]) => ({ userId, role, label: (await users.byId(userId))?.email ?? userId })),
  );
  return members.sort((a, b) => ROLES.indexOf(b.role) - ROLES.indexOf(a.role));
}

/**
 * The user whom an admin means by an address or an id. Undefined for an address that is no member's:
 * other accounts are not searched, so that nothing is learnt of them.
 */
export async function userMeantBy(users: Users, site: Site, text: string): Promise<string | undefined> {
  const member = (await membersOf(users, site)).find(({ label }) => label === text || label === text.toLowerCase());
  return member?.userId ?? (text.includes("@") ? undefined : text);
}
