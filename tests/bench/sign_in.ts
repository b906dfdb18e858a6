import assert from "node:assert/strict";
import { dirname } from "node:path";
import { tally } from "../support/client.ts";
import { admin, connect, freePort, ROOT, scratch, spawn } from "../support/process.ts";
import { addressOf, PASSWORD, times } from "../support/samples.ts";
import { peakMegabytes } from "./load.ts";

const WAYS = {
  "deploy/pinstats start": [`${ROOT}deploy/pinstats`, ["start"]],
  "deno task start": [Deno.execPath(), ["task", "start"]],
  "deno run -A main.ts": [Deno.execPath(), ["run", "-A", "main.ts"]],
};

/** The task runner's last descendant is the server. */
function serverOf(pid) {
  const children = [...Deno.readDirSync(`/proc/${pid}/task`)]
    .flatMap(({ name }) => Deno.readTextFileSync(`/proc/${pid}/task/${name}/children`).match(/\d+/g) ?? []);
  return children.length > 0 ? serverOf(children.at(-1)) : Number(pid);
}

/** For each way of starting, the server's peak memory in MB: with one account, and after each load in turn. */
export async function* signInMemory() {
  for (const [way, [program, args]] of Object.entries(WAYS)) {
    using folder = scratch();
    const env = {
      KV_PATH: `${folder.path}/kv.db`,
      LISTEN_ADDR: `127.0.0.1:${freePort()}`,
      PATH: `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`,
    };
    const server = await connect(spawn(program, args, { env }));
    const pid = serverOf(server.pid);
    try {
      const email = "ada@example.org";
      await server.useLink((await admin(["invite", email], env)).stdout.trim(), { newPassword: PASSWORD });
      const signIn = (password, from) => server.status("POST", "/sign-in", { form: { email, password }, from });
      const peaks = [peakMegabytes(pid)];
      assert.deepEqual(tally(await Promise.all(times(16, (index) => signIn("wrong", addressOf(index))))), { 403: 16 });
      peaks.push(peakMegabytes(pid));
      for (let count = 0; count < 30; count++) assert.equal(await signIn(PASSWORD), 303);
      yield [way, ...peaks, peakMegabytes(pid)];
    } finally {
      Deno.kill(pid, "SIGTERM");
      await server.ended;
    }
  }
}
