import { JOBS, runJob } from "./lib/jobs/jobs.ts";
import { openKv } from "./lib/kv/open.ts";
import { openService, type Service } from "./lib/service.ts";
import { readSettings } from "./lib/settings/settings.ts";
import { localUrl } from "./lib/settings/values.ts";
import { withDeadline } from "./lib/util/deadline.ts";
import { explain } from "./lib/util/problem.ts";
import { createHandler } from "./routes/app.ts";
import { serve } from "./routes/http/serve.ts";

/** Deno Deploy kills an instance 5 s after its SIGINT. */
const STOP_TIMEOUT = 4800;

const started = Promise.withResolvers<Service>();

// Deno Deploy finds only the jobs that are registered at the top level, before Deno.serve.
for (const job of JOBS) {
  Deno.cron(job.name, job.schedule, async () => {
    const service = await started.promise;
    await service.inBackground(`job ${job.name} failed`, runJob(service, job, { wait: false }));
  });
}

try {
  const settings = readSettings();
  const kv = await openKv(settings.kvPath);
  const service = await openService(kv, { settings });
  if (settings.siteId !== undefined) await service.sites.ensure(settings.siteId);
  const server = serve(createHandler(service), settings.listen);
  started.resolve(service);

  const { replaced } = service.store.journal;
  replaced.addEventListener("abort", () => {
    service.log("error", "exiting, to start anew", { error: explain(replaced.reason) });
    Deno.exit(1);
  });

  let stopping: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    await server.stop();
    await service.stop();
    // Not needed for safety, but it leaves the next start nothing to do.
    await service.store.folds.settle();
    kv.close();
  };
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    if (signal === "SIGTERM" && Deno.build.os === "windows") continue;
    Deno.addSignalListener(signal, () => {
      stopping ??= withDeadline(stop(), STOP_TIMEOUT, () => new Error("time is up"))
        .then(() => service.log("info", "stopped"))
        .catch((error: unknown) => service.log("warn", "stopped with work under way", { error: explain(error) }))
        .finally(() => Deno.exit());
    });
  }

  const url = localUrl({ ...settings.listen, port: server.port });
  service.log("info", "listening", { url, store: settings.kvPath ?? "attached" });
  if (!settings.auth) service.log("warn", "AUTH is off: whoever reaches this service can read and change every site");
} catch (error) {
  console.error(explain(error));
  Deno.exit(1);
}
