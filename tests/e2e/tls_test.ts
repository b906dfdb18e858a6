import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import PostalMime from "postal-mime";
import { admin, freePort, mustRun, ROOT, scratch, spawn, startServer, until } from "../support/process.ts";
import { PASSWORD } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { launch } from "./browser.ts";
import { heading, open, submit } from "./pages.ts";
import { program } from "./programs.ts";

const ADA = "ada@example.org";

/** An authority of the test's own, and its certificate for one host. Gives the files' paths. */
async function certify(folder, host) {
  const make = (name, ...args) =>
    mustRun(program("openssl"), [
      ...`req -x509 -newkey rsa:2048 -nodes -keyout ${name}.key -out ${name}.pem -subj /CN=${name}`.split(" "),
      ...args,
    ], { cwd: folder });
  await make("ca");
  const extensions = ["-addext", `subjectAltName=DNS:${host}`, "-addext", "basicConstraints=CA:false"];
  await make("host", "-CA", "ca.pem", "-CAkey", "ca.key", ...extensions);
  return { ca: `${folder}/ca.pem`, cert: `${folder}/host.pem`, key: `${folder}/host.key` };
}

/** Debian's own Python is the one that has its python3-aiosmtpd. */
async function startSmtp(...tls) {
  const server = spawn("/usr/bin/python3", ["tests/e2e/smtp_server.py", ...tls]);
  const reported = (what) =>
    server.lines.filter((line) => line.startsWith(`{"${what}"`)).map((line) => JSON.parse(line)[what]);
  return { ...server, ...JSON.parse(await server.line(/"port"/)), reported };
}

test("mail goes over STARTTLS with a login, and the password goes to no server without it", async () => {
  using folder = scratch();
  const { ca, cert, key } = await certify(folder.path, "localhost");
  await using plain = await startSmtp();
  await using secure = await startSmtp(cert, key);

  async function signUp(smtp, settings) {
    await using server = await startServer({
      KV_PATH: `${folder.path}/kv.db`,
      PUBLIC_URL: "https://stats.example.org",
      SIGNUP: "open",
      SMTP_URL: `smtp://stats%40example.org:p%40ss%3Aword@localhost:${smtp.port}`,
      ...settings,
    });
    return await server.status("POST", "/sign-up", { form: { email: ADA } });
  }

  assert.deepEqual([await signUp(plain, { DENO_CERT: ca }), await signUp(secure)], [503, 503]);
  assert.equal(await signUp(secure, { DENO_CERT: ca }), 200);
  await Promise.all([plain.stop(), secure.stop()]);
  assert.deepEqual([plain.reported("login"), secure.reported("login")], [[], [[
    "stats@example.org",
    "p@ss:word",
    true,
  ]]]);
  assert.match((await PostalMime.parse(secure.reported("mail")[0])).text, /^https:\/\/stats\.example\.org\/link#/m);
});

test("sign-in behind real HTTPS, where no secret is in a URL that the proxy sees", async () => {
  using folder = scratch();
  const { cert, key } = await certify(folder.path, "stats.example.org");
  const [port, address] = [freePort(), `127.0.0.1:${freePort()}`];
  const url = `https://stats.example.org:${port}`;
  const settings = { KV_PATH: `${folder.path}/kv.db`, LISTEN_ADDR: address, PUBLIC_URL: url };
  await using server = await startServer(settings);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  await Deno.writeTextFile(
    `${folder.path}/nginx.conf`,
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log access.log; ${temporary.join(" ")}
      upstream pinstats { server ${address}; }
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate ${cert}; ssl_certificate_key ${key};
        location / { include ${ROOT}deploy/nginx/proxy.conf; }
      }
    }`,
  );
  await using _nginx = spawn(program("nginx"), ["-p", folder.path, "-e", "error.log", "-c", "nginx.conf"]);
  await until("nginx", async () => (await Deno.connect({ hostname: "127.0.0.1", port })).close() ?? true);
  await using browser = await launch();
  const page = await browser.open({ ignoreHTTPSErrors: true });

  const link = (await admin(["invite", ADA], settings)).stdout.trim();
  await open(page, link);
  await submit(page, "Create account", { "New password": PASSWORD });
  await submit(page, "Sign out");
  assert.deepEqual(await page.context().cookies(), []);
  await open(page, `${url}/operator`);
  await submit(page, "Sign in", { Email: ADA, Password: PASSWORD });
  assert.deepEqual([page.url(), await heading(page)], [`${url}/operator`, "Operator"]);
  const cookies = await page.context().cookies();
  assert.deepEqual(cookies.map(({ name, secure, httpOnly }) => [name, secure, httpOnly]), [
    ["__Host-pinstats", true, true],
  ]);

  const log = readFileSync(`${folder.path}/access.log`, "utf8");
  assert.match(log, /POST \/link\/use/);
  for (const secret of [link.split("#")[1], cookies[0].value]) assert.ok(!log.includes(secret));
  assert.deepEqual([page.errors, server.lines.slice(1)], [[], []]);
});
