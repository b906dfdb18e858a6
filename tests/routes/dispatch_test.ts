import assert from "node:assert/strict";
import { openApp } from "../support/app.ts";
import { mustRun } from "../support/process.ts";
import { BAFY } from "../support/samples.ts";
import { test } from "../support/test.ts";

test("a wrong method gets 405 with Allow, and an unknown path 404", async () => {
  await using app = await openApp();
  for (
    const [method, path, allow] of [
      ["GET", "/api/v1/track", "POST, OPTIONS"],
      ["HEAD", "/api/v1/track", "POST, OPTIONS"],
      ["PROPFIND", "/api/v1/track", "POST, OPTIONS"],
      ["DELETE", `/api/v1/stats/${BAFY}`, "GET, HEAD, OPTIONS"],
      ["PATCH", "/prod/v1/sites/x/stats", "POST, PUT, GET, HEAD, OPTIONS"],
    ]
  ) {
    const { status, headers } = await app.call(method, path);
    assert.deepEqual([status, headers.get("allow")], [405, allow], `${method} ${path}`);
  }
  assert.deepEqual((await app.call("GET", "/api/v1/nope")).json, {
    title: "Not Found",
    status: 404,
    detail: "There is nothing at this path.",
  });
  assert.equal(await app.status("GET", "/%"), 404);
});

test("any origin may send a hit, and only listed ones may use credentials", async () => {
  await using app = await openApp({ CORS_ALLOW_ORIGIN: "https://app.example.org" });
  const allowed = async (path, method, origin) => {
    const { status, headers } = await app.call("OPTIONS", path, {
      headers: { origin, "access-control-request-method": method },
    });
    assert.equal(status, 204);
    assert.equal(headers.get("access-control-allow-credentials"), null);
    return headers.get("access-control-allow-origin");
  };
  assert.equal(await allowed("/prod/v1/sites/x/stats", "PUT", "https://example.com"), "*");
  assert.equal(await allowed("/api/v1/sites/x/stats", "GET", "https://example.com"), null);
  assert.equal(await allowed("/api/v1/sites", "POST", "https://example.com"), null);
  assert.equal(await allowed("/api/v1/sites", "POST", "https://app.example.org"), "https://app.example.org");
  const { status, headers } = await app.call("GET", "/api/v1/sites", {
    headers: { origin: "https://app.example.org" },
  });
  assert.deepEqual([status, headers.get("access-control-allow-origin")], [401, "https://app.example.org"]);
});

test("with AUTH=off another site's page can neither read nor change anything", async () => {
  await using app = await openApp({ AUTH: "off" });
  const site = await app.createSite();
  const headers = { origin: "https://example.com", "sec-fetch-site": "cross-site" };
  assert.equal(
    (await app.call("GET", `/api/v1/sites/${site}/report`, { headers })).headers.get("access-control-allow-origin"),
    null,
  );
  assert.equal(await app.status("POST", "/api/v1/sites", { headers, body: { name: "x", url: "x.org" } }), 403);
});

test("HEADLESS serves the API and no page", async () => {
  await using app = await openApp({ HEADLESS: "true" });
  for (const path of ["/", `/cid/${BAFY}`, "/sign-in", "/assets/style.css"]) {
    assert.equal((await app.call("GET", path)).json.status, 404);
  }
  assert.equal(await app.ping(BAFY), 204);
});

test("the start imports no page code, and nothing in lib imports a route or Oak", async () => {
  const { modules, roots, redirects } = JSON.parse(
    await mustRun(Deno.execPath(), ["info", "--no-lock", "--json", "main.ts"]),
  );
  const imports = new Map(
    modules.map(({ specifier, dependencies = [] }) => [specifier, dependencies.filter(({ code }) => code)]),
  );
  const atStart = new Set(roots);
  for (const module of atStart) {
    for (const { code, isDynamic } of imports.get(redirects[module] ?? module) ?? []) {
      if (!isDynamic) atStart.add(code.specifier);
    }
  }
  assert.ok([...atStart].some((module) => module.endsWith("routes/api/track.ts")));
  assert.deepEqual(
    [...atStart].filter((module) =>
      /routes\/pages|\.tsx|^npm:\/?(preact|chart|jose|nodemailer|bowser|mmdb|csv|badge|aws)/.test(module)
    ),
    [],
  );

  for (const [module, dependencies] of imports) {
    if (module.startsWith(`${new URL("lib/", roots[0])}`)) {
      assert.deepEqual(dependencies.filter(({ specifier }) => /routes\/|oak/.test(specifier)), [], module);
    }
  }
});
