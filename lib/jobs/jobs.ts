import { keys } from "../kv/keys.ts";
import { withLease } from "../kv/lease.ts";
import type { Service } from "../service.ts";
import { eraseData } from "../sites/removal.ts";
import type { Subject } from "../subject.ts";

export interface Job {
  name: string;
  /** Cron's five fields, in UTC. */
  schedule: string;
  summary: string;
  /** Does all that is due, however long ago the last run was. */
  run(service: Service, signal: AbortSignal): Promise<void>;
}

async function sweep(service: Service, signal: AbortSignal): Promise<void> {
  const { salts, folds, db } = service.store;
  await salts.sweep();
  await folds.settle();
  const errors: unknown[] = [];
  for await (const { key } of db.list({ prefix: keys.erasures })) {
    signal.throwIfAborted();
    await eraseData(service, key.at(-1) as Subject).catch((error: unknown) => errors.push(error));
  }
  if (errors.length > 0) throw errors[0];
}

/** Every time zone's midnight falls on a quarter of an hour. */
export const JOBS: readonly Job[] = [
  {
    name: "sweep",
    schedule: "*/15 * * * *",
    summary: "deletes old salts, folds the journal, finishes erasures",
    run: sweep,
  },
  {
    name: "snapshots",
    schedule: "3,18,33,48 * * * *",
    summary: "mails the days that have ended",
    run: async (service, signal) => service.mailer && (await import("./snapshots.ts")).sendSnapshots(service, signal),
  },
  {
    name: "archive",
    schedule: "7 * * * *",
    summary: "copies closed days to ARCHIVE_URL and applies RETENTION_DAYS",
    run: async (service, signal) => (await import("./archiving.ts")).archiveDays(service, signal),
  },
];

/** Runs a job on one instance at a time. Without `wait`, a job that runs elsewhere is skipped. */
export async function runJob(service: Service, job: Job, { wait }: { wait: boolean }): Promise<void> {
  await withLease(
    service.store.db,
    { name: job.name, wait },
    (lost) => job.run(service, AbortSignal.any([lost, service.stopping])),
  );
}
