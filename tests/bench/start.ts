import { setTimeout as sleep } from "node:timers/promises";
import { client } from "../support/client.ts";
import { freePort, mustRun, spawn, startFlags } from "../support/process.ts";
import { cidOf } from "../support/samples.ts";

/** Milliseconds from starting the process, or the task, to the 204 of its first ping. */
export async function timeToFirstPing(kvPath, { asTask = false } = {}) {
  const env = { KV_PATH: kvPath, LISTEN_ADDR: `127.0.0.1:${freePort()}` };
  const args = asTask ? ["task", "start"] : ["run", ...await startFlags(env)];
  const { ping } = client(fetch, `http://${env.LISTEN_ADDR}`);
  const began = performance.now();
  await using _server = spawn(Deno.execPath(), args, { env });
  while (await ping(cidOf(0)).catch(() => 0) !== 204) {
    if (performance.now() - began > 20_000) throw new Error("The server counted no ping");
    await sleep(5);
  }
  return performance.now() - began;
}

/** Milliseconds that a program takes which only imports Oak and opens KV. */
export async function timeOfFloor(kvPath) {
  const began = performance.now();
  await mustRun(Deno.execPath(), ["run", "-A", "tests/bench/servers/floor.ts"], { env: { KV_PATH: kvPath } });
  return performance.now() - began;
}
