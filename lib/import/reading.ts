import { hash } from "node:crypto";
import type { CategoryValue } from "../categories.ts";
import { siteCandidate } from "../collect/candidate.ts";
import { valuesOf } from "../collect/pairs.ts";
import type { GatewayOptions } from "../collect/gateway.ts";
import { type Sender, senderOf } from "../collect/sender.ts";
import type { Site } from "../sites/site.ts";
import { memo } from "../util/memo.ts";
import { countOf, quote } from "../util/text.ts";
import { BadFile } from "./files/bad_file.ts";
import { Zone } from "./files/zone.ts";
import type { Plan } from "./plan.ts";
import type { Shelf } from "./shelf.ts";
import { Sorter } from "./sorter.ts";

/** A hit as a page would have sent it. */
export interface Sent {
  /** Categories and their values. With `pageView`, it is a view. */
  fields: ReadonlyMap<string, string>;
  /** The host that the page was on, if the file has it. */
  host?: string;
}

export interface ReadingOptions {
  site: Site;
  settings: GatewayOptions;
  shelf: Shelf;
  /** Called after every few hundred rows, with the number of hits and sums so far. */
  onRows?: (rows: number) => void;
}

const NOBODY = senderOf("::", new Headers(), []);
const senderAt: (host: string) => Sender = memo((host) => ({ ...NOBODY, hosts: host === "" ? [] : [host] }));

/** What a spreadsheet makes of a long number. */
const ROUNDED = /^\d([.,]\d+)?E\+\d\d$/;

/** One file on its way to the shelf. Each format hands its rows to this, which spells them as live hits are. */
export class Reading {
  readonly site: Site;
  readonly zone: Zone;
  readonly sorter: Sorter;
  readonly notes = new Set<string>();
  /** What only a site's own export has. */
  readonly exported: Pick<Plan, "carried" | "options"> = {};
  readonly #options: ReadingOptions;
  readonly #candidateOptions: Parameters<typeof siteCandidate>[2];
  readonly #leftOut = new Map<string, number>();
  readonly #hashOf: (visitor: string) => string;

  constructor(options: ReadingOptions) {
    this.site = options.site;
    this.zone = new Zone(options.site.timeZone);
    this.sorter = new Sorter(options.shelf);
    this.#options = options;
    this.#candidateOptions = { ...options.settings, cidBreakdowns: [], countryDb: undefined };
    // It is never stored, so nobody can get from a hash on the shelf to the file's visitor.
    const secret = crypto.randomUUID();
    this.#hashOf = (visitor) => hash("sha256", secret + visitor).slice(0, 16);
  }

  /** For `Table.forEach`. */
  readonly between = async (): Promise<void> => {
    await this.sorter.makeRoom();
    this.#options.onRows?.(this.sorter.rows);
  };

  /** The values that such a hit would be stored with today. */
  spell({ fields, host = "" }: Sent): { values: CategoryValue[]; isSpam: boolean } {
    const hit = { site: this.site, fields, isView: fields.has("pageView"), trusted: true };
    const candidate = siteCandidate(hit, senderAt(host), this.#candidateOptions);
    return { values: valuesOf(candidate), isSpam: candidate.isSpam === true };
  }

  addHit(sent: Sent, { time, visitor }: { time: number; visitor: string }): void {
    if (ROUNDED.test(visitor)) {
      throw new BadFile(`a spreadsheet has rounded the visitor to ${quote(visitor)}; keep that column as text`);
    }
    const { values, isSpam } = this.spell(sent);
    if (isSpam) return this.leaveOut("from spammers' referrers");
    const [day, isView] = [this.zone.dayOf(time), sent.fields.has("pageView")];
    this.sorter.addHit(day, { time, visitor: this.#hashOf(visitor), isView, values });
    this.sorter.day(day)[isView ? "views" : "events"]++;
  }

  /** `reason` ends the sentence "Left out 3 rows …". */
  leaveOut(reason: string): void {
    this.#leftOut.set(reason, (this.#leftOut.get(reason) ?? 0) + 1);
  }

  async finish(kind: string): Promise<Plan> {
    const days = await this.sorter.finish();
    const leftOut = [...this.#leftOut].map(([reason, count]) => `Left out ${countOf(count, "row")} ${reason}.`);
    return { kind, timeZone: this.zone.name, days, notes: [...leftOut, ...this.notes], ...this.exported };
  }
}

/** A referrer that may lack its scheme, as a URL. An Android app's id is a domain backwards. */
export const referrerUrl: (text: string) => string = memo((text) => {
  if (text === "" || text.includes("://")) return text;
  return /^(com|org|net|io)\.(?![a-z]{2}(\/|$))/.test(text) ? `android-app://${text}` : `https://${text}`;
});

/** Where a visit came from. `tag` is a source that its link named in `ref`, and `referrer` is a URL. */
export type Origin = Partial<
  Record<"referrer" | "tag" | `utm_${"source" | "medium" | "campaign" | "content" | "term"}`, string>
>;

/** The fields of a view of `path`. */
export function viewFrom({ tag, ...sent }: Origin, path: string): Map<string, string> {
  const tagged = (hash: string): string =>
    `${path.includes("?") ? "&" : "?"}${new URLSearchParams({ ref: tag ?? "" })}${hash}`;
  const fields = new Map([["pageView", tag ? path.replace(/#|$/, tagged) : path]]);
  for (const [category, value] of Object.entries(sent)) if (value) fields.set(category, value);
  return fields;
}
