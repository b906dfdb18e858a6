import type { ApiKeys } from "../auth/api_keys.ts";
import { hashPassword } from "../auth/passwords.ts";
import { deadLink, hashToken, newToken } from "../auth/tokens.ts";
import type { User, Users } from "../auth/users.ts";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import { EVERYONE, ownerOf, withRole } from "../sites/site.ts";
import type { Sites } from "../sites/sites.ts";
import { type Clock, DAY, HOUR } from "../util/calendar.ts";

export interface LinkParts {
  db: Db;
  users: Users;
  apiKeys: ApiKeys;
  sites: Sites;
  clock: Clock;
}

/** A one-time link whose holder may set the password of one address. */
export interface Link {
  /** `verify` creates an account, `reset` changes one, and the operator's `invite` does whichever fits. */
  purpose: "verify" | "reset" | "invite";
  email: string;
  /** The account's generation when the link was made; 0 for no account. The link dies when that changes. */
  generation: number;
  /** A site that the account gets, if it has no owner. */
  siteId?: string;
  expires: number;
}

const AGES = { verify: DAY, reset: HOUR, invite: 7 * DAY };

/** Gives the link's path. */
export async function issueLink(parts: LinkParts, asked: Pick<Link, "purpose" | "email" | "siteId">): Promise<string> {
  const { db, users, clock } = parts;
  const token = newToken();
  const expireIn = AGES[asked.purpose];
  const link: Link = {
    ...asked,
    generation: (await users.byEmail(asked.email))?.generation ?? 0,
    expires: clock() + expireIn,
  };
  await db.commit(db.write().set(keys.link(hashToken(token)), link, { expireIn }));
  return `/link/${token}`;
}

/** Looks at a link without using it up: mail scanners open links too. */
export async function readLink({ db, users, clock }: LinkParts, token: string): Promise<Deno.KvEntry<Link>> {
  const entry = await db.get<Link>(keys.link(hashToken(token)));
  if (entry.versionstamp === null || entry.value.expires <= clock()) throw deadLink();
  if (((await users.byEmail(entry.value.email))?.generation ?? 0) !== entry.value.generation) throw deadLink();
  return entry;
}

/** Creates the account, or resets it: then whoever had it loses its sessions and its API keys. */
export async function useLink(parts: LinkParts, token: string, newPassword: string): Promise<User> {
  const { db, users, apiKeys, sites } = parts;
  const { key, value: link } = await readLink(parts, token);
  const password = await hashPassword(newPassword);
  return await db.transact(async (write) => {
    const existing = await users.byEmail(link.email, write);
    if (existing?.password.salt === password.salt) return existing;
    if ((existing?.generation ?? 0) !== link.generation) throw deadLink();
    const user = existing
      ? users.setPassword(write, existing, password)
      : users.create(write, { email: link.email, password });
    if (existing) await apiKeys.revokeIn(write, user.id, () => true);
    if (link.siteId !== undefined && await sites.get(link.siteId)) {
      await sites.updateIn(
        write,
        link.siteId,
        (site) => ownerOf(site) ? site : withRole(withRole(site, EVERYONE, undefined), user.id, "owner"),
      );
    }
    write.delete(key);
    return user;
  });
}
