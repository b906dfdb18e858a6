// The real server, whose sweep runs on SIGUSR2 and not by the clock.
Object.defineProperty(Deno, "cron", {
  value(name, _schedule, _options, job) {
    if (name === "sweep") Deno.addSignalListener("SIGUSR2", () => job().then(() => console.log("swept")));
  },
});
await import("../../../main.ts");
