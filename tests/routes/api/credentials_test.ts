import assert from "node:assert/strict";
import { UnsecuredJWT } from "jose";
import { openApp } from "../../support/app.ts";
import { newKey, startIssuer } from "../../support/issuer.ts";
import { until } from "../../support/process.ts";
import { BAFY } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

const SITES = "/api/v1/sites";

test("expired, endless, early, unsigned, wrong-audience, wrong-key and nameless tokens get 401", async () => {
  await using issuer = await startIssuer();
  await using app = await openApp(issuer.env);
  assert.equal(await app.status("GET", SITES, await issuer.as("auth0|ada")), 200);
  assert.equal(await app.status("GET", SITES, await issuer.as("ada", { nbf: Date.now() / 1000 + 20 })), 200);
  for (
    const options of [
      await issuer.as("ada", { exp: 1 }),
      await issuer.as("ada", { exp: undefined }),
      await issuer.as("ada", { nbf: Date.now() / 1000 + 3600 }),
      { token: new UnsecuredJWT({ sub: "ada", aud: "pinstats" }).encode() },
      await issuer.as("ada", { aud: "other" }),
      await issuer.as("ada", { key: await newKey("first") }),
      await issuer.as("ada", { key: await newKey("unknown") }),
      await issuer.as(undefined),
      await issuer.as("x".repeat(256)),
      { token: "not.a.token" },
      { headers: { authorization: "Basic YTpi" } },
    ]
  ) {
    const { status, headers } = await app.call("GET", SITES, options);
    assert.deepEqual([status, headers.get("www-authenticate")], [401, "Bearer"]);
  }
});

test("a token's sub cannot pose as a built-in user", async () => {
  await using issuer = await startIssuer();
  await using app = await openApp(issuer.env);
  const ada = await app.account("ada@example.org");
  const site = await app.createSite({}, ada.key);
  for (const sub of [ada.id, "pinstats_everyone"]) {
    assert.equal(await app.status("GET", `${SITES}/${site}`, await issuer.as(sub)), 401);
  }
  assert.equal(await app.status("GET", `${SITES}/${site}`, await issuer.as(ada.email)), 404);
});

test("a rotated key works without a restart, also for tokens that name no key", async () => {
  await using issuer = await startIssuer();
  await using app = await openApp(issuer.env);
  assert.equal(await app.status("GET", SITES, await issuer.as("ada")), 200);
  const key = await newKey("second");
  issuer.keys.push(key);
  await until(
    "the new key to work",
    async () => await app.status("GET", SITES, await issuer.as("ada", { key })) === 200,
  );
  assert.equal(await app.status("GET", SITES, await issuer.as("ada", { key: { ...key, kid: undefined } })), 200);
  assert.equal(await app.status("GET", SITES, await issuer.as("ada", { key: await newKey(undefined) })), 401);
});

test("a JWKS outage is a 503, causes one fetch a second, and ends with the outage", async () => {
  await using issuer = await startIssuer();
  await using app = await openApp(issuer.env);
  issuer.isDown = true;
  const [ada, began] = [await issuer.as("ada"), Date.now()];
  const { status, headers } = await app.call("GET", SITES, ada);
  assert.deepEqual([status, headers.has("retry-after")], [503, true]);
  for (let tries = 0; tries < 30; tries++) assert.equal(await app.status("GET", SITES, ada), 503);
  assert.ok(issuer.fetches <= 1 + (Date.now() - began) / 1000, `${issuer.fetches} fetches`);
  issuer.isDown = false;
  await until("the next fetch", async () => await app.status("GET", SITES, ada) === 200);
});

test("an API key is shown once, stored hashed, makes no other key, and ends when revoked", async () => {
  await using issuer = await startIssuer();
  await using app = await openApp(issuer.env);
  const [ada, bob] = [await issuer.as("ada"), await issuer.as("bob")];
  const site = await app.createSite({}, ada);
  const { id, key, created } = (await app.call("POST", "/api/v1/keys", { ...ada, body: { name: "ci" } })).json;
  assert.deepEqual((await app.read(SITES, { token: key })).owner, [site]);
  assert.deepEqual(await app.read("/api/v1/keys", ada), [{ id, name: "ci", created }]);
  assert.ok(!(await app.dump()).join().includes(key.slice(4)));
  assert.equal(await app.status("POST", "/api/v1/keys", { token: key, body: { name: "more" } }), 403);
  assert.equal(await app.status("DELETE", `/api/v1/keys/${id}`, bob), 404);
  assert.equal(await app.status("DELETE", `/api/v1/keys/${id}`, ada), 204);
  assert.equal(await app.status("GET", SITES, { token: key }), 401);
});

test("with no account and no JWKS_URL, nothing but a ping writes to the store", async () => {
  await using app = await openApp();
  const before = await app.dump();
  assert.equal(await app.status("POST", SITES, { body: { name: "x", url: "x.org" } }), 401);
  assert.equal(await app.status("POST", SITES, { body: { name: "x", url: "x.org" }, token: "a.b.c" }), 401);
  assert.equal(await app.hit("nope", { pageView: "/" }), 404);
  for (const path of ["/sign-in", "/sign-up", "/reset", "/sign-out", "/link", "/link/use", "/sites/x/unsubscribe/x"]) {
    await app.call("POST", path, {
      form: { email: "a@example.org", password: "x", newPassword: "x", token: "x".repeat(43), once: "x" },
      headers: { cookie: "pinstats=x" },
    });
  }
  assert.deepEqual(await app.dump(), before);
  assert.doesNotMatch(await app.read(`/cid/${BAFY}`), /Sign in/);
});
