import type { CategoryValue } from "../categories.ts";
import { textBytes } from "../kv/values.ts";
import type { Subject } from "../subject.ts";
import type { Day } from "../util/calendar.ts";
import type { LoggedView } from "./record.ts";

/** A view or an event that has passed the filters. Nothing in it names a person. */
export interface Hit {
  subject: Subject;
  day: Day;
  dayEnds: number;
  /** The visitor's hash. An event has none, and is no view. */
  visitor: string | undefined;
  /** A salted hash of subject and address, or undefined for a hit that no rate limit applies to. */
  rateId: number | undefined;
  /** A salted hash of the address alone. Few hits need it: those that bring a new CID. */
  senderId: () => number;
  values: CategoryValue[];
  visit: LoggedView | undefined;
}

/** What the store says to a hit. */
export type Verdict = "counted" | "rate_limit" | "new_cid_limit" | "cid_cap" | "unknown_site" | "erasing" | "too_large";

export interface Limits {
  rateLimitPerMin: number;
  newCidsPerHour: number;
  maxDistinctCids: number;
}

/** A journal record is one KV value, of at most 64 KiB. */
const RECORD_BYTES = 64_000;

/** The most of one journal record that a hit can take. */
export function shareOfRecord({ subject, values, visit }: Hit): number {
  let bytes = 130 + textBytes(subject);
  for (const [category, value] of values) bytes += 2 + textBytes(category) + textBytes(value);
  if (visit) bytes += 150 + textBytes(visit.path) + textBytes(visit.edge_region);
  return bytes / RECORD_BYTES;
}
