import type { Clock } from "../calendar.ts";
import type { Log } from "../log.ts";
import type { Metrics } from "../metrics.ts";
import { Days } from "./days.ts";
import { Db } from "./db.ts";
import { Folder, type FolderOptions } from "./folder.ts";
import { checkFormat } from "./format.ts";
import { Journal } from "./journal.ts";
import { Salts } from "./salts.ts";
import { TotalsReader } from "./totals.ts";
import { Writer, type WriterOptions } from "./writer.ts";

/** The counting engine's parts, on one KV. */
export interface Store {
  db: Db;
  journal: Journal;
  folder: Folder;
  writer: Writer;
  totals: TotalsReader;
  days: Days;
  salts: Salts;
  /** Finishes the writes under way. What is left in the journal is safe, and any instance folds it. */
  stop(): Promise<void>;
}

export interface StoreOptions extends WriterOptions, FolderOptions {
  clock: Clock;
  log: Log;
  metrics: Metrics;
  /** How long a caller waits for KV, in ms. */
  timeout?: number;
}

/** Checks the store's format, and takes up what earlier instances left in its journal. */
export async function openStore(kv: Deno.Kv, options: StoreOptions): Promise<Store> {
  const { clock, log, metrics } = options;
  const db = new Db(kv, metrics, options.timeout);
  await checkFormat(db);
  const journal = new Journal(db);
  await journal.refresh();
  const folder = new Folder({ db, journal, clock, log }, options);
  folder.schedule();
  const writer = new Writer({ db, journal, folder, metrics, clock }, options);
  return {
    db,
    journal,
    folder,
    writer,
    totals: new TotalsReader(db, journal),
    days: new Days(db, folder),
    salts: new Salts(db, clock),
    async stop(): Promise<void> {
      await writer.idle();
      await folder.stop();
    },
  };
}
