import { splitSubject, type Subject } from "../subject.ts";
import type { Day } from "../util/calendar.ts";

type Key = Deno.KvKey;

const VISITOR_PREFIXES = { cid: "v", name: "name-v", site: "site-v" };

function visitors(subject: Subject): Key {
  const [kind, id] = splitSubject(subject);
  return [VISITOR_PREFIXES[kind], id];
}

/**
 * Every key in the store; docs/architecture.md has their values. A function gives one key, and a key
 * without its last parts is the prefix that lists its kind. A change here is a new `FORMAT`.
 */
export const keys = {
  format: ["format"],

  head: ["journal", "head"],
  turn: ["journal", "turn"],
  fold: ["journal", "fold"],
  record: (seq: number): Key => ["log", seq],
  rate: (minute: number, seq: number): Key => ["rate", minute, seq],
  newCids: (hour: number, sender: number): Key => ["new", hour, sender],
  cidCount: ["cid-count"],
  salts: ["salt"],
  salt: (timeZone: string): Key => ["salt", timeZone],

  allCids: ["cid"],
  allSiteData: ["site"],
  data: (subject: Subject): Key => splitSubject(subject),
  views: (subject: Subject): Key => [...splitSubject(subject), "views"],
  uniques: (subject: Subject): Key => [...splitSubject(subject), "visitors"],
  carried: (subject: Subject): Key => [...splitSubject(subject), "carried"],
  days: (subject: Subject): Key => [...splitSubject(subject), "day"],
  day: (subject: Subject, day: Day): Key => [...splitSubject(subject), "day", day],
  parts: (subject: Subject, day: Day): Key => [...splitSubject(subject), "top", day],
  categories: (subject: Subject): Key => [...splitSubject(subject), "category"],
  visitors,
  visits: (subject: Subject): Key => ["visit", splitSubject(subject)[1]],
  erasures: ["erasing"],
  erasure: (subject: Subject): Key => ["erasing", subject],

  sites: ["sites"],
  site: (id: string): Key => ["sites", id],
  invitations: (id: string): Key => ["site", id, "invitation"],
  mailed: (id: string, address: string): Key => ["site", id, "mailed", address],
  archiveProgress: (id: string): Key => ["site", id, "archived"],
  allRoles: ["role"],
  roles: (userId: string): Key => ["role", userId],
  role: (userId: string, siteId: string): Key => ["role", userId, siteId],

  users: ["user"],
  user: (id: string): Key => ["user", id],
  email: (address: string): Key => ["email", address],
  identity: (issuer: string, subject: string): Key => ["identity", issuer, subject],
  allDisabled: ["disabled"],
  disabled: (userId: string): Key => ["disabled", userId],
  links: ["link"],
  link: (tokenHash: string): Key => ["link", tokenHash],
  sessions: ["session"],
  session: (tokenHash: string): Key => ["session", tokenHash],
  keyrings: ["keyring"],
  keyring: (userId: string): Key => ["keyring", userId],
  apiKey: (tokenHash: string): Key => ["api-key", tokenHash],
  throttle: (name: string, window: number, who: string): Key => ["throttle", name, window, who],

  drops: (day: Day): Key => ["drops", day],
  lease: (name: string): Key => ["lease", name],
} as const;

/** Reads a key below `keys.allCids` or `keys.allSiteData`. Only a `day` and a `top` have a day. */
export function parseDataKey(key: Key): { subject: Subject; kind: string; day: Day } {
  const [owner, id, kind, day] = key as [string, string, string, Day];
  return { subject: `${owner}/${id}` as Subject, kind, day };
}
