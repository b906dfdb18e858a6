import assert from "node:assert/strict";
import { appendFileSync, rmSync } from "node:fs";
import { totals } from "../support/client.ts";
import { startAtNoon } from "../support/instances.ts";
import { mustRun, scratch, until } from "../support/process.ts";
import { BAFY } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { program } from "./programs.ts";

/** A real disk of 8 MB. It takes root. */
async function smallDisk() {
  const folder = scratch();
  await mustRun(program("mount"), ["-t", "tmpfs", "-o", "size=8m", "tmpfs", folder.path]);
  return {
    path: folder.path,
    fill: () => assert.throws(() => appendFileSync(`${folder.path}/filler`, new Uint8Array(9_000_000))),
    free: () => rmSync(`${folder.path}/filler`),
    [Symbol.asyncDispose]: () => mustRun(program("umount"), [folder.path]).then(folder[Symbol.dispose]),
  };
}

async function assertSaysFull(server) {
  await until("the refusal", async () => await server.status("GET", "/healthz") === 503);
  for (const [method, path] of [["GET", "/healthz"], ["POST", "/api/v1/track"]]) {
    const { status, json, headers } = await server.call(method, path);
    assert.deepEqual([status, headers.has("retry-after")], [503, true]);
    assert.match(json.detail, /disk is full/);
  }
}

test("on a full disk it says so, running or just started, and counts again by itself when there is room", async () => {
  await using disk = await smallDisk();
  const settings = { KV_PATH: `${disk.path}/kv.db` };
  const recovers = async (server, views) => {
    disk.free();
    await until("recovery", async () => await server.status("GET", "/healthz") === 200);
    assert.equal(await server.ping(BAFY), 204);
    assert.deepEqual(await server.stats(BAFY), totals(views, 1));
    assert.equal((await server.stop()).code, 0);
    assert.doesNotMatch(server.lines.join(), /panic/);
  };

  await using running = await startAtNoon(settings);
  assert.equal(await running.ping(BAFY), 204);
  disk.fill();
  await assertSaysFull(running);
  await recovers(running, 2);

  disk.fill();
  await using started = await startAtNoon(settings);
  await assertSaysFull(started);
  await recovers(started, 3);
});
