import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { totals } from "../support/client.ts";
import { connect, freePort, mustRun, ROOT, run, scratch, spawn, until } from "../support/process.ts";
import { BAFY, CHROME, cidOf } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { program } from "./programs.ts";

const DOMAIN = "stats.example.org";

test("the shell scripts pass shellcheck", async () => {
  const parts = readdirSync(`${ROOT}deploy/install`).map((name) => `deploy/install/${name}`);
  assert.equal(
    await mustRun(program("shellcheck"), [
      "--external-sources",
      "deploy/install.sh",
      "deploy/pinstats",
      ".ci/run",
      ...parts,
    ]),
    "",
  );
});

test("the installer, against a scratch root", async (t) => {
  using folder = scratch();
  const root = `${folder.path}/root`;
  const [envFile, current] = [`${root}/etc/pinstats/pinstats.env`, `${root}/opt/pinstats/current`];
  const install = (args, { from = ROOT, env } = {}) =>
    run(`${from}deploy/install.sh`, ["--root", root, "--deno", Deno.execPath(), ...args], { env });
  const succeeds = async (args, options) => {
    const { code, stdout, stderr } = await install(args, options);
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  };
  const start = () =>
    connect(
      spawn(`${current}/deploy/pinstats`, ["start"], {
        env: { PINSTATS_ENV: envFile, DENO_DIR: `${root}/var/cache/pinstats` },
      }),
    );

  /** Real nginx with the installed site, on free ports of loopback. Its own default is to log every request. */
  async function startNginx() {
    const ports = { 80: freePort(), 443: freePort() };
    const site = readFileSync(`${root}/etc/nginx/sites-enabled/pinstats`, "utf8")
      .replace(/.*listen \[::\].*/g, "").replace(/listen (80|443)/g, (_, port) => `listen 127.0.0.1:${ports[port]}`);
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) =>
      `${name}_temp_path ${folder.path}/${name};`
    ).join("");
    await Deno.writeTextFile(
      `${folder.path}/nginx.conf`,
      `daemon off; master_process off; pid nginx.pid; events {} http { access_log access.log; ${temporary}\n${site} }`,
    );
    const nginx = spawn(program("nginx"), ["-p", folder.path, "-e", "error.log", "-c", "nginx.conf"]);
    await until("nginx", async () => (await Deno.connect({ hostname: "127.0.0.1", port: ports[80] })).close() ?? true);
    const curl = (url, ...args) => {
      const { protocol, pathname } = new URL(url);
      const port = ports[protocol === "https:" ? 443 : 80];
      return mustRun(program("curl"), [
        "-sSk",
        "--noproxy",
        "*",
        "-A",
        CHROME,
        "--resolve",
        `${DOMAIN}:${port}:127.0.0.1`,
        ...args,
        `${protocol}//${DOMAIN}:${port}${pathname}`,
      ]);
    };
    return { ...nginx, curl };
  }

  await t.step("a bad answer or a taken port stops it before anything is written", async () => {
    using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    for (
      const [args, message] of [
        [[], /--domain needs a name/],
        [["--domain", "a.org; reboot"], /--domain needs a name/],
        [["--domain", DOMAIN], /--email needs an address/],
        [["--domain", DOMAIN, "--no-certbot", "--listen", "80"], /--listen needs/],
        [["--domain", DOMAIN, "--no-certbot", "--listen", `${taken.addr.port}`], /another program listens/],
      ]
    ) {
      const { code, stderr } = await install(args);
      assert.deepEqual([code, readdirSync(root, { recursive: true })], [1, ["opt"]]);
      assert.match(stderr, message);
    }
  });

  await t.step("a first run installs, and opens SSH's port before it turns the firewall on", async () => {
    const args = [
      "--domain",
      `https://${DOMAIN.toUpperCase()}/`,
      "--no-certbot",
      "--listen",
      `${freePort()}`,
      "--gateways",
      "ipfs.io, .example.net",
      "--ufw",
    ];
    const output = await succeeds(args, { env: { SSH_CONNECTION: "198.51.100.1 50000 192.0.2.1 2222" } });
    assert.match(output, /ufw allow 2222\/tcp\n.*ufw allow 443\/tcp\nwould run: ufw --force enable/s);
    assert.equal((await Deno.stat(envFile)).mode & 0o007, 0);
  });

  await t.step("systemd-analyze verifies the unit", async () => {
    const unit = `${root}/etc/systemd/system/pinstats.service`;
    assert.deepEqual(await run(program("systemd-analyze"), ["verify", unit]), { code: 0, stdout: "", stderr: "" });
    assert.match(readFileSync(unit, "utf8"), /^MemoryMax=256M$/m);
  });

  await t.step(
    "through nginx, two addresses are two visitors, a forged header is none, and no address is logged",
    async () => {
      await using nginx = await startNginx();
      const ping = (cid, from, ...args) =>
        nginx.curl(
          `http://${DOMAIN}/api/v1/track`,
          "--interface",
          from,
          "-w",
          "%{http_code}",
          "-d",
          JSON.stringify({ cid, event: "pageview" }),
          ...args,
        );
      assert.match(await ping(BAFY, "127.0.0.2"), /502$/);
      await using server = await start();
      for (const from of ["127.0.0.2", "127.0.0.3"]) assert.equal(await ping(BAFY, from), "204");
      for (const forged of ["203.0.113.1", "203.0.113.2"]) {
        await ping(
          cidOf("forged"),
          "127.0.0.1",
          "-H",
          `X-Forwarded-For: ${forged}`,
          "-H",
          `X-Real-IP: ${forged}`,
        );
      }
      assert.deepEqual([await server.stats(BAFY), await server.stats(cidOf("forged"))], [totals(2, 2), totals(2, 1)]);
      await nginx.stop();
      assert.doesNotMatch(
        ["access.log", "error.log"].map((name) => readFileSync(`${folder.path}/${name}`, "utf8")).join(),
        /127\.0\.0\.[23]/,
      );
    },
  );

  await t.step("a second run updates, and keeps settings and data", async () => {
    await Deno.writeTextFile(envFile, "METRICS_TOKEN=a $b 'c\n", { append: true });
    const [settings, release] = [readFileSync(envFile, "utf8"), readlinkSync(current)];
    await succeeds([]);
    assert.equal(readFileSync(envFile, "utf8"), settings);
    assert.notEqual(readlinkSync(current), release);
    await using server = await start();
    assert.deepEqual(await server.stats(BAFY), totals(2, 2));
    assert.equal(await server.ping(BAFY, { headers: { origin: "https://a.example.net" } }), 204);
    assert.match(
      await mustRun(`${root}/usr/local/bin/pinstats-admin`, ["invite", "ada@example.org"]),
      /^http:\/\/stats\.example\.org\/link#/,
    );
  });

  await t.step("a version that is not healthy is taken back, with its settings", async () => {
    const from = `${folder.path}/broken/`;
    for (const name of ["main.ts", "deno.json", "deno.lock", "lib", "routes", "deploy", "docs"]) {
      cpSync(ROOT + name, from + name, { recursive: true });
    }
    await Deno.writeTextFile(`${from}routes/pages/routes.ts`, 'throw new Error("broken");', { append: true });
    const [settings, release] = [readFileSync(envFile, "utf8"), readlinkSync(current)];
    const { code, stderr } = await install(["--gateways", "other.org", "--listen", `${freePort()}`], { from });
    assert.deepEqual([code, readlinkSync(current), readFileSync(envFile, "utf8")], [1, release, settings]);
    assert.match(stderr, /so the one before runs again/);
  });

  await t.step("once there is a certificate, nginx serves HTTPS and sends plain HTTP there", async () => {
    const live = `${root}/etc/letsencrypt/live/${DOMAIN}`;
    await Deno.mkdir(live, { recursive: true });
    await mustRun(program("openssl"), [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      `/CN=${DOMAIN}`,
      "-keyout",
      "privkey.pem",
      "-out",
      "fullchain.pem",
    ], { cwd: live });
    await succeeds([]);
    assert.equal(readdirSync(`${root}/opt/pinstats/releases`).length, 2);
    await using _server = await start();
    await using nginx = await startNginx();
    assert.match(
      await nginx.curl(`https://${DOMAIN}/api/v1/snippet`),
      /"https:\/\/stats\.example\.org\/api\/v1\/track"/,
    );
    assert.equal(
      await nginx.curl(`http://${DOMAIN}/healthz`, "-o", "/dev/null", "-w", "%{http_code} %{redirect_url}"),
      `308 https://${DOMAIN}/healthz`,
    );
  });

  await t.step("a version that has migrated the store stays, since the one before would refuse it", async () => {
    const from = `${folder.path}/broken/`;
    const raise = `await (await Deno.openKv(Deno.env.get("KV_PATH"))).set(["format"], new TextEncoder().encode("99"));`;
    await Deno.writeTextFile(`${from}main.ts`, `${raise} Deno.exit(1);`);
    const before = readlinkSync(current);
    const { code, stderr } = await install([], { from });
    assert.deepEqual([code, readlinkSync(current) === before], [1, false]);
    assert.match(stderr, /has format 99.*so the new one stays/s);
  });
});
