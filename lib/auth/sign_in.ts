import { MINUTE } from "../calendar.ts";
import { Problem } from "../problem.ts";
import type { Service } from "../service.ts";
import type { Quota } from "../store/throttle.ts";
import { hashPassword, verifyPassword } from "./passwords.ts";
import type { User } from "./users.ts";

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

/** The account, if the password is its own. An unknown address gets the same answer, in the same time. */
export async function signIn({ users, throttle }: Service, { email, password, network }: Attempt): Promise<User> {
  const refusal = new Problem(403, "The email address or the password is wrong.");
  // A service without accounts lets a stranger write nothing, not even a throttle's counter.
  if (!await users.any()) throw refusal;
  await throttle.take([BY_PAIR, `${network} ${email}`], [BY_NETWORK, network], [BY_ACCOUNT, email]);
  const user = await users.byEmail(email);
  if (!await verifyPassword(password, user?.password) || !user) throw refusal;
  return user;
}

/** Ends all of the account's sessions, and keeps its API keys. */
export async function changePassword(service: Service, attempt: Attempt, newPassword: string): Promise<User> {
  const { id, generation } = await signIn(service, attempt);
  const password = await hashPassword(newPassword);
  return await service.store.db.transact(async (write) => {
    const user = await service.users.byId(id, write);
    if (user?.password.salt === password.salt) return user;
    if (user?.generation !== generation) {
      throw new Problem(409, "The password has just been changed from somewhere else.");
    }
    return service.users.setPassword(write, user, password);
  });
}
