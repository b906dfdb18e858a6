import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { totals } from "./support/client.ts";
import { assertInstancesAreExact, assertKillsLoseNothing } from "./support/instances.ts";
import { connect, freePort, run, scratch, spawn, startFlags, startServer } from "./support/process.ts";
import { BAFY, CHROME, IPHONE, times } from "./support/samples.ts";
import { test } from "./support/test.ts";

const PING = JSON.stringify({ cid: BAFY, event: "pageview" });
const head = (headers, target = "/api/v1/track") =>
  `POST ${target} HTTP/1.1\r\nUser-Agent: ${CHROME}\r\n${headers.join("\r\n")}\r\n\r\n`;

/** A bare connection, for what `fetch` would not send. */
async function dial(server) {
  const connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(server.url).port) });
  return {
    send: (text) => connection.write(Uint8Array.from(text, (character) => character.charCodeAt(0))),
    async status() {
      const bytes = new Uint8Array(12);
      return await connection.read(bytes) && Number(new TextDecoder().decode(bytes).slice(9));
    },
    [Symbol.dispose]: () => connection.close(),
  };
}

test("deno task start serves, prints one line, and stops on a signal", async () => {
  using folder = scratch();
  const env = { KV_PATH: `${folder.path}/a folder, new/kv.db`, LISTEN_ADDR: `127.0.0.1:${freePort()}` };
  await using server = await connect(spawn(Deno.execPath(), ["task", "--quiet", "start"], { env }));
  assert.equal(await server.ping(BAFY), 204);
  assert.match(await server.read(`/cid/${BAFY}`), /All-time views/);
  assert.equal((await server.stop("SIGTERM")).code, 0);
  assert.deepEqual(server.lines.map((line) => JSON.parse(line).event), ["listening", "stopped"]);
});

test("with no settings it may write only its data folder, and reach only its own port", async () => {
  const flags = await startFlags({});
  assert.deepEqual(flags.filter((flag) => /^--allow-(?!env|read)/.test(flag)), [
    "--allow-write=data",
    "--allow-net=[::]:8080,0.0.0.0:8080",
    "--allow-sys=statfs",
  ]);
  assert.ok(flags.filter((flag) => flag.startsWith("--allow-")).every((flag) => flag.includes("=")));
});

test("a bad setting, or a port that is taken, stops the start with one line", async () => {
  using folder = scratch();
  using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  for (
    const [name, value] of [["RATE_LIMIT_PER_MIN", "lots"], ["LISTEN_ADDR", `127.0.0.1:${taken.addr.port}`], [
      "KV_PATH",
      folder.path,
    ]]
  ) {
    const { code, stdout, stderr } = await run(Deno.execPath(), ["task", "--quiet", "start"], {
      env: { KV_PATH: `${folder.path}/kv.db`, [name]: value },
    });
    assert.deepEqual([code, stdout], [1, ""]);
    assert.match(stderr, new RegExp(`^${name}: .+\n$`));
  }
});

test("a job that fails makes its cron handler throw, which is how Deno Deploy learns of it", async () => {
  using folder = scratch();
  const env = { KV_PATH: `${folder.path}/kv.db`, LISTEN_ADDR: `127.0.0.1:${freePort()}` };
  {
    using kv = await Deno.openKv(env.KV_PATH);
    await kv.set(["lease", "sweep"], new TextEncoder().encode("{damaged"));
  }
  const script = `
    const handlers = {};
    Object.defineProperty(Deno, "cron", { value: (name, ...rest) => handlers[name] = rest.at(-1) });
    await import("./main.ts");
    for (const name of ["sweep", "archive"]) console.log(name, await handlers[name]().then(() => "ok", () => "failed"));
    Deno.exit();`;
  const { stdout } = await run(Deno.execPath(), ["eval", script], { env });
  assert.deepEqual(stdout.match(/^\w+ (ok|failed)$/gm), ["sweep failed", "archive ok"]);
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} lets a request that is under way finish`, async () => {
    using folder = scratch();
    const settings = { KV_PATH: `${folder.path}/kv.db` };
    await using server = await startServer(settings);
    using slow = await dial(server);
    await slow.send(head(["Host: x", `Content-Length: ${PING.length}`]) + PING.slice(0, 10));
    await server.read("/healthz");
    const stopped = server.stop(signal);
    await sleep(300);
    await slow.send(PING.slice(10));
    assert.deepEqual([await slow.status(), (await stopped).code], [204, 0]);
    await using next = await startServer(settings);
    assert.deepEqual(await next.stats(BAFY), totals(1, 1));
  });
}

test("malformed, endless and stalled requests get a 4xx, and change no count", async () => {
  using folder = scratch();
  await using server = await startServer({ KV_PATH: `${folder.path}/kv.db` });
  const sized = `Content-Length: ${PING.length}`;
  await Promise.all([
    [head(["Host: x", "Content-Length: 100"]), 408],
    [`${head(["Host: x", "Transfer-Encoding: chunked"])}5\r\n{"cid\r\n`, 408],
    [head(["Host: x", "Content-Length: 99999999999"]), 413],
    [head(["Host: x", "Transfer-Encoding: chunked"]) + `400\r\n${" ".repeat(1024)}\r\n`.repeat(20), 413],
    [head(["Host: x", "Content-Length: -1"]) + PING, 400],
    [head(["Host: x", "no colon", sized]) + PING, 400],
    [head(["Host: [", sized]) + PING, 400],
    [head(["Host: x", "Origin: https://\xff\xfe.example", sized]) + PING.replace("pageview", "pagevie\xff"), 400],
    [head(["Host: x", sized], "/api/v1/%E0%A4%A") + PING, 404],
    [head(["Host: x", sized], "//[/api/v1/track") + PING, 404],
  ].map(async ([request, status]) => {
    using connection = await dial(server);
    await connection.send(request);
    assert.equal(await connection.status(), status, request.slice(0, 300));
  }));
  assert.deepEqual(await server.stats(BAFY), totals(0, 0));
  assert.equal(server.lines.length, 1, server.lines.join("\n"));
});

test("the store's files and the log hold no address, user agent or full referrer", async () => {
  using folder = scratch();
  await using server = await startServer({
    KV_PATH: `${folder.path}/kv.db`,
    AUTH: "off",
    CID_BREAKDOWNS: "referrer,country,browser,os,device",
  });
  const site = await server.createSite({ visitLog: true });
  const ref = "https://forum.example.com/private-thread?member=42";
  for (
    const [from, agent] of [["203.0.113.77", IPHONE], ["2001:db8:77::7", "Mozilla/5.0 (Rare; Device 77) Unheard/7.7"]]
  ) {
    const options = { from, headers: { "user-agent": agent } };
    assert.deepEqual([await server.ping(BAFY, { ...options, ref }), await server.ping("nope", { ...options, ref })], [
      204,
      400,
    ]);
    assert.equal(await server.hit(site, { pageView: "/", referrer: ref }, options), 204);
  }
  const everything = () =>
    [...server.lines, ...readdirSync(folder.path).map((name) => readFileSync(`${folder.path}/${name}`, "latin1"))]
      .join();
  const running = everything();
  await server.stop();
  for (const text of [running, everything()]) {
    assert.ok(text.includes('"example.com"'));
    assert.doesNotMatch(text, /203\.0\.113|2001:db8|Mozilla|iPhone|Unheard|forum\.|private-thread|member=/);
  }
});

test("three processes on one file give exact views, visitors, rate limit and cap", async () => {
  using folder = scratch();
  await assertInstancesAreExact(times(3, () => ({ KV_PATH: `${folder.path}/kv.db` })));
});

test("kill -9 under load, again and again, loses no acknowledged view and counts none twice", async () => {
  using folder = scratch();
  await assertKillsLoseNothing({ KV_PATH: `${folder.path}/kv.db` });
});
