// What requests hold. A check's message goes on from the field's name: "url must be …".
import * as v from "valibot";
import { isUserId, MAX_USER_ID_LENGTH } from "../lib/auth/users.ts";
import { parseEmail } from "../lib/mail/address.ts";
import { parseHostRule } from "../lib/net/hosts.ts";
import { MAX_ORIGINS, MAX_PAGE_PARAMS } from "../lib/sites/site.ts";
import { canonicalTimeZone, isDay } from "../lib/util/calendar.ts";
import { cleanName } from "../lib/util/text.ts";

type Schema<T> = v.GenericSchema<unknown, T>;

/** Text that `read` makes a value of, or refuses by giving undefined. */
function parsed<T>(what: string, read: (text: string) => T | undefined): Schema<T> {
  return v.pipe(
    v.string(),
    v.description(`${what.charAt(0).toUpperCase()}${what.slice(1)}.`),
    v.rawTransform(({ dataset, addIssue, NEVER }) => {
      const value = read(dataset.value.trim());
      if (value === undefined) addIssue({ message: `must be ${what}` });
      return value ?? NEVER;
    }),
  );
}

/** Also takes `2026/1/5` and a timestamp, whose order of year, month and day is as plain. */
export const day: Schema<string> = parsed("a day that exists, as YYYY-MM-DD", (text) => {
  const [, year, month = "", date = ""] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:T[\d:.Z +-]+)?$/.exec(text) ?? [];
  const iso = `${year}-${month.padStart(2, "0")}-${date.padStart(2, "0")}`;
  return isDay(iso) && iso < "9000" ? iso : undefined;
});

export function wholeNumber(min: number, max: number): Schema<number> {
  return parsed(
    `a whole number from ${min} to ${max}`,
    (text) => /^\d+$/.test(text) && +text >= min && +text <= max ? +text : undefined,
  );
}

export function choice<const T extends string>(...choices: T[]): Schema<T> {
  return parsed(`one of ${choices.join(", ")}`, (text) => choices.find((choice) => choice === text.toLowerCase()));
}

export const categoryList: Schema<string[]> = parsed("up to 40 categories, with commas between them", (text) => {
  const names = new Set(text.split(",").map((name) => name.trim()).filter(Boolean));
  return names.size <= 40 ? [...names] : undefined;
});

export const name: Schema<string> = parsed(
  "1 to 100 characters",
  (text) => text.length <= 100 && cleanName(text) || undefined,
);

export const userId: Schema<string> = parsed(
  `a user's id, of 1 to ${MAX_USER_ID_LENGTH} characters`,
  (text) => isUserId(text) ? text : undefined,
);

export const email: Schema<string> = parsed("an email address", parseEmail);

const siteUrl = parsed("a web address such as https://example.org, of at most 500 characters", (text) => {
  const withScheme = text.includes("://") ? text : `https://${text}`;
  const url = text.length <= 500 && !/[\s\p{Cc}]/u.test(text) ? URL.parse(withScheme) : null;
  return url && /^https?:$/.test(url.protocol) && !url.username && parseHostRule(url.host) ? withScheme : undefined;
});

export const siteFields = {
  name,
  url: siteUrl,
  origins: v.pipe(
    v.array(parsed("a host such as example.org, .example.org or *", parseHostRule)),
    v.maxLength(MAX_ORIGINS, `can hold at most ${MAX_ORIGINS} hosts`),
  ),
  timeZone: parsed("an IANA time zone such as Europe/Berlin", canonicalTimeZone),
  public: v.boolean(),
  visitLog: v.boolean(),
  detail: v.boolean(),
  publicDetail: v.boolean(),
  pageParams: v.pipe(
    v.array(
      parsed("the name of a query parameter", (text) => /^[^\s\p{Cc},&=#?]{1,64}$/u.test(text) ? text : undefined),
    ),
    v.maxLength(MAX_PAGE_PARAMS, `can hold at most ${MAX_PAGE_PARAMS} names`),
  ),
};

export const rangeFields = { startDate: v.optional(day), endDate: v.optional(day) };
