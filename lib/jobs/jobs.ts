import { keys } from "../kv/keys.ts";
import { withLease } from "../kv/lease.ts";
import { eraseData, type RemovalParts } from "../sites/removal.ts";
import type { Subject } from "../subject.ts";
import type { ArchivingParts } from "./archiving.ts";
import type { SnapshotParts } from "./snapshots.ts";

export interface JobParts extends RemovalParts, ArchivingParts, SnapshotParts {
  /** Aborted when the instance stops. */
  stopping: AbortSignal;
}

export interface Job {
  name: string;
  /** Cron's five fields, in UTC. */
  schedule: string;
  summary: string;
  /** Does all that is due, however long ago the last run was. */
  run(parts: JobParts, signal: AbortSignal): Promise<void>;
}

async function sweep(parts: JobParts, signal: AbortSignal): Promise<void> {
  const { salts, folds, db } = parts.store;
  await salts.sweep();
  await folds.settle();
  const errors: unknown[] = [];
  for await (const { key } of db.list({ prefix: keys.erasures })) {
    signal.throwIfAborted();
    await eraseData(parts, key.at(-1) as Subject).catch((error: unknown) => errors.push(error));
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
    run: async (parts, signal) => parts.mailer && (await import("./snapshots.ts")).sendSnapshots(parts, signal),
  },
  {
    name: "archive",
    schedule: "7 * * * *",
    summary: "copies closed days to ARCHIVE_URL and applies RETENTION_DAYS",
    run: async (parts, signal) => (await import("./archiving.ts")).archiveDays(parts, signal),
  },
];

/** Runs a job on one instance at a time. Without `wait`, a job that runs elsewhere is skipped. */
export async function runJob(parts: JobParts, job: Job, { wait }: { wait: boolean }): Promise<void> {
  await withLease(
    parts.store.db,
    { name: job.name, wait },
    (lost) => job.run(parts, AbortSignal.any([lost, parts.stopping])),
  );
}
