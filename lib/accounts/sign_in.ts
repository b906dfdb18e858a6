import { hashPassword, verifyPassword } from "../auth/passwords.ts";
import type { Quota, Throttle, Use } from "../auth/throttle.ts";
import type { User, Users } from "../auth/users.ts";
import type { Db } from "../kv/db.ts";
import { MINUTE } from "../util/calendar.ts";
import { Problem } from "../util/problem.ts";

interface Parts {
  db: Db;
  users: Users;
  throttle: Throttle;
}

const quota = (name: string, limit: number): Quota => ({
  name,
  limit,
  window: 15 * MINUTE,
  refusal: "Too many sign-in attempts",
});

// The account's own quota is the widest, so that one stranger cannot lock its owner out.
const BY_PAIR = quota("sign-in", 10);
const BY_NETWORK = quota("sign-in network", 40);
const BY_ACCOUNT = quota("sign-in account", 100);

interface Attempt {
  email: string;
  password: string;
  /** The caller's `Address.network`. */
  network: string;
}

/** The account, if the password is its own. An unknown address takes the same time. */
async function accountOf(
  { users, throttle }: Parts,
  { email, password, network }: Attempt,
): Promise<User | undefined> {
  // A service without accounts lets a stranger write nothing, not even a throttle's counter.
  if (!await users.any()) return undefined;
  // They are taken before the check, so that tries which come together cannot all get through.
  const uses: Use[] = [[BY_PAIR, `${network} ${email}`], [BY_NETWORK, network], [BY_ACCOUNT, email]];
  await throttle.take(...uses);
  const user = await users.byEmail(email);
  if (!await verifyPassword(password, user?.password)) return undefined;
  await throttle.giveBack(...uses);
  return user;
}

export async function signIn(parts: Parts, attempt: Attempt): Promise<User> {
  const user = await accountOf(parts, attempt);
  if (!user) throw new Problem(403, "The email address or the password is wrong.");
  return user;
}

/** Ends all of the account's sessions, and keeps its API keys. */
export async function changePassword(parts: Parts, attempt: Attempt, newPassword: string): Promise<User> {
  const account = await accountOf(parts, attempt);
  if (!account) throw new Problem(403, "The current password is wrong.");
  const { id, generation } = account;
  const password = await hashPassword(newPassword);
  return await parts.db.transact(async (write) => {
    const user = await parts.users.byId(id, write);
    if (user?.password.salt === password.salt) return user;
    if (user?.generation !== generation) {
      throw new Problem(409, "The password has just been changed from somewhere else.");
    }
    return parts.users.setPassword(write, user, password);
  });
}
