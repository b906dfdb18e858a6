import { mustRun, scratch } from "../support/process.ts";

/** Drives a server on loopback. Gives what was answered, the rate a second, and latencies in ms. */
export async function wrk(url, { kind, targets, seconds, connections = 64 }) {
  if (!["127.0.0.1", "localhost", "[::1]"].includes(new URL(url).hostname)) {
    throw new Error(`${url} is not on loopback`);
  }
  using folder = scratch();
  await Deno.writeTextFile(`${folder.path}/targets`, targets.join("\n"));
  const args = ["-t1", `-c${connections}`, `-d${seconds + 1}s`, "--timeout", "10s", "-s", "tests/bench/load.lua", url];
  const output = await mustRun("wrk", [...args, "--", kind, `${seconds}`, `${folder.path}/targets`]).catch((error) => {
    throw error instanceof Deno.errors.NotFound ? new Error("The bench needs wrk on PATH (Debian: wrk).") : error;
  });
  const { answered, failed, p50, p99 } = JSON.parse(/^RESULT (.*)/m.exec(output)[1]);
  if (failed > 0) throw new Error(`${failed} of ${answered} requests to ${url} failed`);
  return { answered, rate: answered / seconds, p50: p50 / 1000, p99: p99 / 1000 };
}
