import { Days } from "./days/days.ts";
import { TotalsReader } from "./days/totals.ts";
import { type FoldOptions, Folds } from "./fold/folds.ts";
import { Journal } from "./journal/journal.ts";
import { Salts } from "./journal/salts.ts";
import { Writer, type WriterOptions } from "./journal/writer.ts";
import { Db } from "./kv/db.ts";
import { checkFormat } from "./kv/format.ts";
import type { Metrics } from "./metrics.ts";
import type { Clock } from "./util/calendar.ts";
import type { Log } from "./util/log.ts";

/** The counting engine's parts, on one KV. */
export interface Store {
  db: Db;
  journal: Journal;
  folds: Folds;
  writer: Writer;
  totals: TotalsReader;
  days: Days;
  salts: Salts;
  /** Finishes the writes under way. What is left in the journal is safe, and any instance folds it. */
  stop(): Promise<void>;
}

export interface StoreOptions extends WriterOptions, FoldOptions {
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
  const folds = new Folds({ db, journal, clock, log }, options);
  folds.schedule();
  const writer = new Writer({ db, journal, folds, metrics, clock }, options);
  return {
    db,
    journal,
    folds,
    writer,
    totals: new TotalsReader(db, journal),
    days: new Days(db, folds),
    salts: new Salts(db, clock),
    async stop(): Promise<void> {
      await writer.idle();
      await folds.stop();
    },
  };
}
