import assert from "node:assert/strict";
import { issueLink } from "../../../lib/accounts/links.ts";
import { cookieOf, openApp } from "../../support/app.ts";
import { tally } from "../../support/client.ts";
import { BAFY, PASSWORD, times } from "../../support/samples.ts";
import { startSmtp } from "../../support/smtp.ts";
import { test } from "../../support/test.ts";

const ADA = "ada@example.org";
const OTHER_PASSWORD = "nine loud geese at dusk";

const signIn = (app, form, options) =>
  app.call("POST", "/sign-in", { form: { email: ADA, password: PASSWORD, ...form }, ...options });
const isSignedIn = async (app, cookie) => await app.status("GET", "/profile", cookie) === 200;

async function invite(app, { site, by, member }) {
  const { text } = await app.call("POST", `/sites/${site}/settings/members`, {
    ...by.cookie,
    form: { member, role: "reader" },
  });
  return /\/sites\/\w+\/join\/[\w-]+/.exec(text)[0];
}

test("a link works once, expires, and is stored only as a hash", async () => {
  await using app = await openApp();
  const link = await issueLink(app.service, { purpose: "invite", email: ADA });
  assert.ok(!(await app.dump()).join().includes(link.slice(6)));
  for (const newPassword of ["too short", "abcabcabcabcabcabc", "x".repeat(257)]) {
    assert.equal(await app.status("POST", link, { form: { newPassword } }), 400);
  }
  const racing = [PASSWORD, OTHER_PASSWORD].map((newPassword) => app.status("POST", link, { form: { newPassword } }));
  assert.deepEqual(tally(await Promise.all(racing)), { 303: 1, 410: 1 });
  assert.equal(await app.status("GET", link), 410);
  assert.doesNotMatch((await app.dump()).join(), /herons|geese/);

  const late = await issueLink(app.service, { purpose: "reset", email: ADA });
  assert.equal(await app.status("GET", late), 200);
  app.clock.advance(3_600_000);
  assert.equal(await app.status("POST", late, { form: { newPassword: PASSWORD } }), 410);
});

test("the cookie is HttpOnly and SameSite, Secure on HTTPS, and ends with sign-out or age", async () => {
  await using app = await openApp();
  const ada = await app.account(ADA);
  const plain = (await signIn(app, { email: " ADA@example.org" })).headers;
  assert.match(plain.get("set-cookie"), /^pinstats=[\w-]{43}; Max-Age=1209600; Path=\/; HttpOnly; SameSite=Lax$/);
  const secure = (await signIn(app, {}, { headers: { "x-forwarded-proto": "https" } })).headers;
  assert.match(secure.get("set-cookie"), /^__Host-pinstats=.*; Secure/);
  assert.ok(!(await app.dump()).join().includes(cookieOf(plain).headers.cookie.slice(9)));

  await app.call("POST", "/sign-out", cookieOf(plain));
  assert.deepEqual([await isSignedIn(app, cookieOf(plain)), await isSignedIn(app, ada.cookie)], [false, true]);
  app.clock.advance(14 * 86_400_000);
  assert.equal(await isSignedIn(app, ada.cookie), false);
});

test("a reset ends sessions, API keys, the old password and other reset links", async () => {
  await using app = await openApp();
  const ada = await app.account(ADA);
  const [used, spare] = [
    await issueLink(app.service, { purpose: "reset", email: ADA }),
    await issueLink(app.service, { purpose: "invite", email: ADA }),
  ];
  const { status, headers } = await app.call("POST", used, { form: { newPassword: OTHER_PASSWORD } });
  assert.deepEqual([status, headers.get("set-cookie")], [303, null]);
  assert.equal(await isSignedIn(app, ada.cookie), false);
  assert.equal(await app.status("GET", "/api/v1/sites", ada.key), 401);
  assert.equal(await app.status("GET", spare), 410);
  assert.deepEqual([(await signIn(app)).status, (await signIn(app, { password: OTHER_PASSWORD })).status], [403, 303]);
});

test("a change of password needs the old one, ends other sessions, and keeps API keys", async () => {
  await using app = await openApp();
  const ada = await app.account(ADA);
  const other = cookieOf((await signIn(app)).headers);
  const change = (password) =>
    app.call("POST", "/profile/password", { ...ada.cookie, form: { password, newPassword: OTHER_PASSWORD } });
  assert.equal((await change("wrong")).status, 403);
  const fresh = cookieOf((await change(PASSWORD)).headers);
  assert.deepEqual([await isSignedIn(app, other), await isSignedIn(app, fresh)], [false, true]);
  assert.equal(await app.status("GET", "/api/v1/sites", ada.key), 200);
});

test("another site cannot use the cookie, nor sign a visitor in or send them on", async () => {
  await using app = await openApp();
  const ada = await app.account(ADA);
  for (
    const from of [{ "sec-fetch-site": "cross-site" }, { "sec-fetch-site": "same-site" }, {
      origin: "https://example.com",
    }, { origin: "null" }]
  ) {
    const headers = { ...ada.cookie.headers, ...from };
    assert.equal(await app.status("POST", "/api/v1/sites", { headers, body: { name: "x", url: "x.org" } }), 403);
    assert.equal(await app.status("POST", "/sites", { headers, form: { name: "x", url: "x.org" } }), 403);
    assert.equal((await signIn(app, {}, { headers: from })).status, 403);
  }
  assert.deepEqual((await app.read("/api/v1/sites", ada.cookie)).owner, []);
  for (
    const [next, location] of [["//example.com", "/profile"], ["/\\example.com", "/profile"], [
      "/\t/example.com",
      "/profile",
    ], ["/sites/x?days=7", "/sites/x?days=7"]]
  ) {
    const { headers } = await app.call("POST", `/sign-in?${new URLSearchParams({ next })}`, {
      form: { email: ADA, password: PASSWORD },
    });
    assert.equal(headers.get("location"), location);
  }
});

test("sign-in is throttled, without locking the owner out or holding up a ping", async () => {
  await using app = await openApp();
  await app.account(ADA);
  const order = [];
  const guesses = times(
    13,
    async () => order.push((await signIn(app, { password: "guess" }, { from: "203.0.113.7" })).status),
  );
  order.push(await app.ping(BAFY));
  await Promise.all(guesses);
  assert.deepEqual(tally(order), { 204: 1, 403: 10, 429: 3 });
  assert.ok(order.indexOf(204) < order.lastIndexOf(403));
  assert.equal((await signIn(app, {}, { from: "203.0.113.7" })).status, 429);
  assert.equal((await signIn(app, {}, { from: "203.0.113.8" })).status, 303);
  const counters = await app.dump(["throttle"]);
  assert.equal(counters.filter((entry) => entry.endsWith("= 0")).length, 2, "a right password uses nothing up");
  assert.doesNotMatch(counters.join(), /203\.0|ada@/);
});

test("no answer tells whether an address has an account", async () => {
  using smtp = await startSmtp();
  await using app = await openApp({ SMTP_URL: smtp.url, PUBLIC_URL: "https://stats.example.org", SIGNUP: "open" });
  await app.account(ADA);
  for (const path of ["/sign-in", "/sign-up", "/reset"]) {
    const [known, unknown] = await Promise.all([ADA, "bob@example.org"].map(async (email) => {
      const { status, text } = await app.call("POST", path, { form: { email, password: "guess" } });
      return [status, text.replaceAll(email, "")];
    }));
    assert.deepEqual(known, unknown, path);
  }
  await app.service.stop();
  assert.deepEqual(smtp.mails.map(({ recipients, subject }) => `${recipients} ${subject}`).sort(), [
    `${ADA} Reset your Pinstats password`,
    `${ADA} Reset your Pinstats password`,
    "bob@example.org Verify your address for Pinstats",
  ]);
  for (const { text } of smtp.mails) assert.match(text, /^https:\/\/stats\.example\.org\/link\//m);
});

test("without mail, the pages say what cannot be done", async () => {
  await using app = await openApp();
  const ada = await app.account(ADA);
  assert.match(await app.read("/reset"), /sends no mail/);
  assert.match(await app.read("/sign-up"), /by invitation/);
  assert.match(await app.read(`/sites/${await app.createSite({}, ada.key)}/settings`, ada.cookie), /no snapshots/);
});

test("an admin's link never opens or resets an account that exists", async () => {
  await using app = await openApp();
  const [ada, bob] = [await app.account(ADA), await app.account("bob@example.org")];
  const site = await app.createSite({}, ada.key);
  const [known, unknown] = [
    await invite(app, { site, by: ada, member: "Bob@example.org" }),
    await invite(app, { site, by: ada, member: "eve@example.org" }),
  ];
  const shape = async (link) => (await app.read(link)).replace(/(bob|eve)@|join%2F[\w-]+/g, "");
  assert.equal(await shape(known), await shape(unknown));

  const { status, headers } = await app.call("POST", known, { form: { newPassword: OTHER_PASSWORD } });
  assert.deepEqual([status, headers.get("set-cookie")], [409, null]);
  assert.equal(await app.status("POST", known, { ...ada.cookie, form: {} }), 403);
  assert.equal((await signIn(app, { email: bob.email })).status, 303);

  assert.equal(await app.status("POST", known, { ...bob.cookie, form: {} }), 303);
  assert.deepEqual((await app.read("/api/v1/sites", bob.key)).reader, [site]);
  assert.equal(await app.status("GET", known), 410);
});

test("an invitation ends when it is withdrawn, or its admin is removed", async () => {
  await using app = await openApp();
  const [ada, bob] = [await app.account(ADA), await app.account("bob@example.org")];
  const site = await app.createSite({}, ada.key);
  await app.call("POST", `/sites/${site}/settings/members`, { ...ada.cookie, form: { member: bob.id, role: "admin" } });
  const links = [
    await invite(app, { site, by: bob, member: "eve@example.org" }),
    await invite(app, { site, by: ada, member: "joe@example.org" }),
  ];
  await app.call("POST", `/sites/${site}/settings/members/remove`, { ...ada.cookie, form: { target: bob.id } });
  await app.call("POST", `/sites/${site}/settings/invitations/remove`, {
    ...ada.cookie,
    form: { target: "joe@example.org" },
  });
  for (const link of links) assert.equal(await app.status("GET", link), 410);
});

test("a member who is removed cannot come back through an earlier invitation", async () => {
  await using app = await openApp();
  const [ada, bob] = [await app.account(ADA), await app.account("bob@example.org")];
  const site = await app.createSite({}, ada.key);
  const link = await invite(app, { site, by: ada, member: bob.email });
  for (const method of ["POST", "DELETE"]) await app.call(method, `/api/v1/sites/${site}/readers/${bob.id}`, ada.key);
  assert.equal(await app.status("POST", link, { ...bob.cookie, form: {} }), 410);
});

test("a refused form says why and keeps what was typed", async () => {
  await using app = await openApp();
  const ada = await app.account(ADA);
  const site = await app.createSite({}, ada.key);
  const form = { form: "general", name: "Renamed", url: "example.org", timeZone: "Berlin", public: "on" };
  const { status, text } = await app.call("POST", `/sites/${site}/settings`, { ...ada.cookie, form });
  assert.equal(status, 400);
  assert.match(text, /role="alert">The time zone must be an IANA time zone.*value="Renamed".*name="public" checked/s);
  assert.equal(
    await app.status("POST", `/sites/${site}/settings/delete`, { ...ada.cookie, form: { confirmation: "Renamed" } }),
    400,
  );
  assert.equal((await app.read(`/api/v1/sites/${site}`, ada.key)).name, "Example");
});
