import type { Day } from "../../../lib/util/calendar.ts";

const TITLES = new Map([
  ["pageView", "Pages"],
  ["referrer", "Referrers"],
  ["country", "Countries"],
  ["browser", "Browsers"],
  ["os", "Operating systems"],
  ["device", "Devices"],
  ["utm_source", "Campaign sources"],
  ["utm_medium", "Campaign media"],
  ["utm_campaign", "Campaigns"],
  ["gateway", "Gateways"],
  ["cid", "Releases"],
  ["event", "Events"],
]);

const countries = new Intl.DisplayNames("en", { type: "region" });
const dates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export const categoryTitle = (category: string): string => TITLES.get(category) ?? category;

export const shortCid = (cid: string): string => cid.length > 24 ? `${cid.slice(0, 12)}…${cid.slice(-8)}` : cid;

export function valueLabel(category: string, value: string): string {
  if (category === "cid") return shortCid(value);
  return category === "country" && /^[A-Z]{2}$/.test(value) ? countries.of(value) ?? value : value;
}

export const dayLabel = (day: Day): string => dates.format(new Date(day));
