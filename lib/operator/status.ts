import { counterOf, type Db } from "../kv/db.ts";
import { keys } from "../kv/keys.ts";
import type { HitOutcome } from "../metrics.ts";
import type { Settings } from "../settings/settings.ts";
import type { Drops, Forwarded } from "./drops.ts";

export interface StatusParts {
  db: Db;
  drops: Drops;
  settings: Settings;
}

/** How the service is doing, on all instances. */
export interface Status {
  cap: { used: number; limit: number };
  /** The most frequent first. `today` is in UTC. */
  drops: { reason: HitOutcome; today: number; week: number }[];
  /** Of today or yesterday. */
  forwarded: Forwarded | undefined;
}

export async function readStatus({ db, drops, settings }: StatusParts): Promise<Status> {
  const [days, used] = await Promise.all([drops.read(), db.get(keys.cidCount).then(counterOf)]);
  const reasons = new Set(days.flatMap(({ reasons }) => Object.keys(reasons) as HitOutcome[]));
  return {
    cap: { used, limit: settings.maxDistinctCids },
    drops: [...reasons].map((reason) => ({
      reason,
      today: days[0]?.reasons[reason] ?? 0,
      week: days.reduce((sum, day) => sum + (day.reasons[reason] ?? 0), 0),
    })).sort((a, b) => b.week - a.week),
    forwarded: days[0]?.forwarded ?? days[1]?.forwarded,
  };
}

/** `2026-12-15 12:00 UTC` */
export function timeLabel(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}
