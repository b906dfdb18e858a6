import { Archive } from "./archive/archive.ts";
import { ApiKeys } from "./auth/api_keys.ts";
import { Sessions } from "./auth/sessions.ts";
import { Throttle } from "./auth/throttle.ts";
import { Users } from "./auth/users.ts";
import { Collector } from "./collect/collector.ts";
import { checkCountryDb } from "./collect/traits.ts";
import type { Db } from "./kv/db.ts";
import { Mailer } from "./mail/mailer.ts";
import { Metrics } from "./metrics.ts";
import { Drops } from "./operator/drops.ts";
import { History } from "./reports/history.ts";
import type { Settings } from "./settings/settings.ts";
import { RefusedHosts } from "./sites/refused_hosts.ts";
import { Sites } from "./sites/sites.ts";
import { openStore, type Store, type StoreOptions } from "./store.ts";
import type { Clock } from "./util/calendar.ts";
import { lazy } from "./util/lazy.ts";
import { jsonLog, type Log } from "./util/log.ts";
import { explain } from "./util/problem.ts";

/** The parts of one running instance. */
export interface Service {
  settings: Settings;
  clock: Clock;
  log: Log;
  metrics: Metrics;
  drops: Drops;
  db: Db;
  store: Store;
  collector: Collector;
  history: History;
  sites: Sites;
  refusedHosts: RefusedHosts;
  users: Users;
  sessions: Sessions;
  apiKeys: ApiKeys;
  throttle: Throttle;
  /** Gives a JWT's user. */
  verifyJwt: ((token: string) => Promise<string>) | undefined;
  mailer: Mailer | undefined;
  archive: Archive | undefined;
  /** Aborted when `stop` is called. */
  stopping: AbortSignal;
  /** Keeps track of work that no request waits for, and logs `event` if it fails. */
  inBackground(event: string, work: Promise<void>): Promise<void>;
  /** Waits for the work under way. The KV handle stays open: it is the caller's. */
  stop(): Promise<void>;
}

export interface ServiceOptions
  extends
    Partial<Pick<StoreOptions, "clock" | "log" | "timeout" | "maxBatch" | "maxQueue" | "foldHits" | "defaultSecret">> {
  settings: Settings;
}

export async function openService(kv: Deno.Kv, options: ServiceOptions): Promise<Service> {
  const { settings, clock = Date.now, log = jsonLog } = options;
  const { jwt } = settings;
  await checkCountryDb(settings.countryDb);
  const metrics = new Metrics();
  const archive = settings.archive && new Archive(settings.archive);
  const store = await openStore(kv, { defaultSecret: "", ...settings, ...options, archive, clock, log, metrics });
  const users = new Users(store.db);
  const verifier = jwt && lazy(async () => (await import("./auth/jwt.ts")).jwtVerifier(jwt));
  const drops = new Drops({ db: store.db, metrics, clock, log });
  const refusedHosts = new RefusedHosts({ db: store.db, clock, log });
  const background = new Set<Promise<void>>();
  const stopping = new AbortController();
  return {
    settings,
    clock,
    log,
    metrics,
    drops,
    db: store.db,
    store,
    collector: new Collector(store, { settings, clock }),
    history: new History(store.days, archive),
    sites: new Sites(store.db, clock),
    refusedHosts,
    users,
    sessions: new Sessions(store.db, { users, clock }),
    apiKeys: new ApiKeys(store.db, clock),
    throttle: new Throttle(store, clock),
    verifyJwt: verifier && (async (token) => (await verifier())(token)),
    mailer: settings.mail && new Mailer(settings.mail),
    archive,
    stopping: stopping.signal,
    inBackground(event, work): Promise<void> {
      const tracked = work
        .catch((error: unknown) => log("error", event, { error: explain(error) }))
        .finally(() => background.delete(tracked));
      background.add(tracked);
      return tracked;
    },
    async stop(): Promise<void> {
      stopping.abort(new Error("The service is stopping"));
      await Promise.all([...background, drops.stop()]);
      await refusedHosts.save();
      await store.stop();
    },
  };
}
