import { ulid } from "ulid";
import type { Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { Write } from "../kv/write.ts";
import { cleanText } from "../util/text.ts";
import type { PasswordHash } from "./passwords.ts";

/** A built-in account. A user who comes with a JWT has none, only an id. */
export interface User {
  id: string;
  email: string;
  password: PasswordHash;
  /** Rises with each new password, which ends the sessions and reset links of the one before. */
  generation: number;
}

/** Built-in ids start with this, and a JWT whose `sub` does is refused. */
export const BUILT_IN_PREFIX = "pinstats_";
export const MAX_USER_ID_LENGTH = 255;

export function isUserId(text: string): boolean {
  return text !== "" && cleanText(text, MAX_USER_ID_LENGTH) === text;
}

export class Users {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** With `write`, the commit fails if the account has changed. */
  async byId(id: string, write?: Write): Promise<User | undefined> {
    const entry = await this.#db.get<User>(keys.user(id));
    write?.check(entry);
    return entry.value ?? undefined;
  }

  /** With `write`, the commit fails if the account has changed or come to exist. */
  async byEmail(email: string, write?: Write): Promise<User | undefined> {
    const entry = await this.#db.get<string>(keys.email(email));
    write?.check(entry);
    // The second read is made either way, so that the time does not tell whether the account exists.
    return await this.byId(entry.value ?? BUILT_IN_PREFIX, write);
  }

  async any(): Promise<boolean> {
    return (await this.#db.page({ prefix: keys.users }, { limit: 1 })).length > 0;
  }

  /** The write must have gone through `byEmail`. */
  create(write: Write, account: Pick<User, "email" | "password">): User {
    const user: User = { ...account, id: BUILT_IN_PREFIX + ulid(), generation: 1 };
    write.set(keys.user(user.id), user).set(keys.email(user.email), user.id);
    return user;
  }

  setPassword(write: Write, user: User, password: PasswordHash): User {
    const changed: User = { ...user, password, generation: user.generation + 1 };
    write.set(keys.user(user.id), changed);
    return changed;
  }
}
