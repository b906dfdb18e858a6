import { hash } from "node:crypto";
import { monotonicFactory } from "ulid";
import { type CategoryValue, MAX_VALUE_LENGTH, NONE } from "../categories.ts";
import type { Verdict } from "../journal/hit.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store.ts";
import type { Clock } from "../util/calendar.ts";
import { cleanText } from "../util/text.ts";
import type { Candidate } from "./candidate.ts";
import { type FilterReason, filterReason } from "./filters.ts";
import { addTraits } from "./traits.ts";

/** `counted`, or the reason why a hit is dropped. */
export type Outcome = Verdict | FilterReason;

/** 52 bits of a digest, never zero. */
function numericId(text: string): number {
  return parseInt(hash("sha256", text).slice(0, 13), 16) + 1;
}

function valuesOf({ categories, values }: Candidate): CategoryValue[] {
  const kept: CategoryValue[] = [];
  for (const category of categories) {
    const value = cleanText(values.get(category) ?? "", MAX_VALUE_LENGTH);
    if (value !== "") kept.push([category, value]);
  }
  return kept;
}

/** The one pipeline: filter a hit, replace its sender by hashes, and commit it. */
export class Collector {
  readonly #store: Store;
  readonly #settings: Settings;
  readonly #clock: Clock;
  readonly #ulid = monotonicFactory();

  constructor(store: Store, { settings, clock }: { settings: Settings; clock: Clock }) {
    this.#store = store;
    this.#settings = settings;
    this.#clock = clock;
  }

  async collect(candidate: Candidate): Promise<Outcome> {
    const { subject, sender, trusted } = candidate;
    const dropped = filterReason(candidate, this.#settings);
    if (dropped) return dropped;

    await addTraits(candidate.values, candidate);
    const values = valuesOf(candidate);
    const { day, ends, secret } = await this.#store.salts.today(candidate.timeZone);
    const salt = `${secret}\n${this.#settings.siteSalt}\n`;
    const { text, network } = sender.address;
    const visitor = hash("sha256", `${salt}${subject}\n${text}\n${sender.userAgent}`).slice(0, 16);
    const timestamp = this.#clock();
    return await this.#store.writer.count({
      subject,
      day,
      dayEnds: ends,
      visitor: candidate.isView ? visitor : undefined,
      rateId: trusted ? undefined : numericId(`${salt}${subject}\n${network}`),
      senderId: () => numericId(`${salt}${network}`),
      values,
      visit: !candidate.logsVisit ? undefined : {
        id: this.#ulid(timestamp),
        path: values.find(([category]) => category === "pageView")?.[1] ?? NONE,
        timestamp,
        visitor,
        edge_region: this.#settings.region,
      },
    });
  }
}
