import { Buffer } from "node:buffer";
import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { Problem, unavailable } from "../util/problem.ts";

export const MIN_PASSWORD_LENGTH = 15;
const MAX_PASSWORD_LENGTH = 256;

/** Of the equally strong scrypt settings in OWASP's Password Storage Cheat Sheet, the one that takes 16 MiB. */
const COST = { N: 2 ** 14, r: 8, p: 5 };
const MAX_WAITING = 16;

export interface PasswordHash {
  cost: typeof COST;
  salt: string;
  key: string;
}

let waiting = 0;
let last: Promise<unknown> = Promise.resolve();

/** Runs off the main thread, and one at a time, so that a flood of sign-ins takes one core and 16 MiB. */
function derive(password: string, { salt, cost }: Omit<PasswordHash, "key">): Promise<Buffer> {
  if (waiting >= MAX_WAITING) return Promise.reject(unavailable("Too many passwords are being checked at once."));
  waiting++;
  const key = last.then(() =>
    new Promise<Buffer>((resolve, reject) =>
      scrypt(password.normalize("NFKC"), salt, 32, cost, (error, key) => error ? reject(error) : resolve(key))
    )
  );
  last = key.catch(() => {}).then(() => waiting--);
  return key;
}

/** Refuses a password that is too weak. With no second factor, OWASP asks for 15 characters. */
export async function hashPassword(password: string): Promise<PasswordHash> {
  const characters = [...password];
  if (characters.length < MIN_PASSWORD_LENGTH || characters.length > MAX_PASSWORD_LENGTH) {
    throw new Problem(400, `A password needs ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`);
  }
  if (/^(.{1,10}?)\1+$/su.test(password)) throw new Problem(400, "That password only repeats itself. Try a few words.");
  const recipe = { cost: COST, salt: randomBytes(16).toString("base64") };
  return { ...recipe, key: (await derive(password, recipe)).toString("base64") };
}

/** With no hash it does the same work, so that its time does not tell whether an account exists. */
export async function verifyPassword(password: string, stored: PasswordHash | undefined): Promise<boolean> {
  const key = await derive(password, stored ?? { cost: COST, salt: "none" });
  return stored !== undefined && timingSafeEqual(key, Buffer.from(stored.key, "base64"));
}
