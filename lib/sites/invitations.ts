import { hashPassword } from "../auth/passwords.ts";
import type { Throttle } from "../auth/throttle.ts";
import { deadLink, hashToken, newToken } from "../auth/tokens.ts";
import type { User, Users } from "../auth/users.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import type { Mailer } from "../mail/mailer.ts";
import { MAIL_BY_RECIPIENT, MAIL_BY_USER } from "../mail/quotas.ts";
import { type Clock, DAY } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";
import { effectiveRole, requireRole } from "./access.ts";
import { sitePath } from "./paths.ts";
import { includesRole, MAX_MEMBERS, type MemberRole, roleOf, type Site, withRole } from "./site.ts";
import type { Sites } from "./sites.ts";

export interface InvitationParts {
  db: Db;
  sites: Sites;
  users: Users;
  throttle: Throttle;
  mailer: Mailer | undefined;
  clock: Clock;
}

/**
 * An offer of a role, by link. An address is never looked up to grant one: that would tell the admin
 * whether it has an account, and give the role to whoever had claimed the address.
 */
export interface Invitation {
  email: string;
  role: MemberRole;
  by: string;
  expires: number;
}

export interface InvitationLink {
  siteId: string;
  token: string;
}

const AGE = 7 * DAY;

export async function pendingInvitations(
  { db, clock }: InvitationParts,
  siteId: string,
): Promise<Deno.KvEntry<Invitation>[]> {
  const entries = await Array.fromAsync(db.list<Invitation>({ prefix: keys.invitations(siteId) }));
  return entries.filter(({ value }) => value.expires > clock());
}

/** Replaces any earlier invitation of the address. With mail the link goes there; without, its path is the result. */
export async function invite(
  parts: InvitationParts,
  siteId: string,
  offer: Omit<Invitation, "expires">,
): Promise<string | undefined> {
  const { mailer, sites, throttle, clock } = parts;
  await (mailer
    ? throttle.take([MAIL_BY_USER, offer.by], [MAIL_BY_RECIPIENT, offer.email])
    : throttle.take([MAIL_BY_USER, offer.by]));
  const token = newToken();
  const { name } = await sites.update(siteId, async (site, write) => {
    requireRole(site, offer.by, "admin");
    const pending = await pendingInvitations(parts, siteId);
    const others = pending.filter(({ value }) => value.email !== offer.email);
    if (site.members.length + others.length >= MAX_MEMBERS) {
      throw new Problem(409, `A site has at most ${MAX_MEMBERS} members, open invitations included.`);
    }
    for (const { key, value } of pending) if (value.email === offer.email) write.delete(key);
    write.set([...keys.invitations(siteId), hashToken(token)], { ...offer, expires: clock() + AGE }, { expireIn: AGE });
    return site;
  });
  const path = `${sitePath(siteId)}/join/${token}`;
  if (!mailer) return path;
  await mailer.sendNotice(offer.email, {
    subject: "You are invited to a site's stats on Pinstats",
    lead: `You are invited to the site “${name}” as ${offer.role === "admin" ? "an" : "a"} ${offer.role}.`,
    action: "Accept the invitation",
    url: mailer.publicUrl + path,
    footer: "If you do not want this, ignore this mail. The link works once, for seven days.",
  });
  return undefined;
}

export async function withdrawIn(
  parts: InvitationParts,
  write: Write,
  asked: { siteId: string; email: string },
): Promise<void> {
  for (const { key, value } of await pendingInvitations(parts, asked.siteId)) {
    if (value.email === asked.email) write.delete(key);
  }
}

/** An invitation holds only while the one who made it is an admin. */
export async function readInvitation(
  { db, sites, clock }: InvitationParts,
  { siteId, token }: InvitationLink,
): Promise<{ site: Site; entry: Deno.KvEntry<Invitation> }> {
  const site = await sites.get(siteId);
  const entry = site && await db.get<Invitation>([...keys.invitations(siteId), hashToken(token)]);
  if (!site || !entry?.versionstamp || entry.value.expires <= clock()) throw deadLink();
  if (!includesRole(effectiveRole(site, entry.value.by), "admin")) throw deadLink();
  return { site, entry };
}

function accept(
  parts: InvitationParts,
  link: InvitationLink,
  joiner: (email: string, write: Write) => Promise<User>,
): Promise<User> {
  return parts.db.transact(async (write) => {
    const { entry } = await readInvitation(parts, link);
    const { email, role } = entry.value;
    const user = await joiner(email, write.check(entry).delete(entry.key));
    await parts.sites.updateIn(
      write,
      link.siteId,
      (site) => includesRole(roleOf(site, user.id), role) ? site : withRole(site, user.id, role),
    );
    return user;
  });
}

export function joinAs(parts: InvitationParts, link: InvitationLink, user: User): Promise<User> {
  return accept(
    parts,
    link,
    (email) =>
      email === user.email
        ? Promise.resolve(user)
        : Promise.reject(new Problem(403, `This invitation is for ${email}, and you are signed in as ${user.email}.`)),
  );
}

/** Creates the invited address's account. One that exists is neither opened nor changed. */
export async function joinWithNewAccount(
  parts: InvitationParts,
  link: InvitationLink,
  newPassword: string,
): Promise<User> {
  await readInvitation(parts, link);
  const password = await hashPassword(newPassword);
  return await accept(parts, link, async (email, write) => {
    if (!await parts.users.byEmail(email, write)) return parts.users.create(write, { email, password });
    throw new Problem(
      409,
      "This invitation cannot create an account. Sign in to accept it; if you cannot, ask the operator for a link.",
    );
  });
}
