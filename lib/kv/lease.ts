import { setTimeout as sleep } from "node:timers/promises";
import type { Db } from "./db.ts";
import { keys } from "./keys.ts";

interface Lease {
  holder: string;
  until: number;
}

/** A holder that dies keeps others out for this long. */
const TERM = 10_000;
const RENEWAL_INTERVAL = 2500;

/**
 * Runs `work` on one instance at a time. Without `wait`, it does nothing while another holds the
 * lease. `work` is to stop at its next step once its signal is aborted.
 */
export async function withLease(
  db: Db,
  { name, wait }: { name: string; wait: boolean },
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const holder = crypto.randomUUID();
  const hold = (mayTake: boolean): Promise<boolean> =>
    db.transact(async (write) => {
      const entry = await db.get<Lease>(keys.lease(name));
      const isFree = !entry.value || entry.value.until <= Date.now();
      if (entry.value?.holder !== holder && !(mayTake && isFree)) return false;
      write.check(entry).set(entry.key, { holder, until: Date.now() + TERM }, { expireIn: 10 * TERM });
      return true;
    });

  while (!await hold(true)) {
    if (!wait) return;
    await sleep(250);
  }
  const lost = new AbortController();
  const lose = (cause?: unknown): void => lost.abort(new Error(`Lost the lease of the job ${name}`, { cause }));
  let renewal: Promise<unknown> | undefined;
  const timer = setInterval(() => renewal = hold(false).then((held) => held || lose(), lose), RENEWAL_INTERVAL);
  try {
    await work(lost.signal);
  } finally {
    clearInterval(timer);
    await renewal;
    await db.transact(async (write) => {
      const entry = await db.get<Lease>(keys.lease(name));
      if (entry.value?.holder === holder) write.check(entry).delete(entry.key);
    });
  }
}
