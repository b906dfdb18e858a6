import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { scratch, spawn, startServer, until } from "../support/process.ts";
import { BAFY } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { CHROMIUM_FLAGS } from "./browser.ts";
import { program } from "./programs.ts";

// Chromium prerenders nothing while Playwright is attached, so here the pages drive themselves.
test("a prerendered page counts only when it is opened, with the snippet and with the tracker", async () => {
  using folder = scratch();
  await using server = await startServer({
    KV_PATH: `${folder.path}/kv.db`,
    AUTH: "off",
  });
  const site = await server.createSite();
  const target = `/ipfs/${BAFY}/`;
  const pages = {
    "/": `<script type="speculationrules">{"prerender": [{"urls": ["${target}"]}]}</script>
      <script>fetch("/when").then(() => location.href = "${target}")</script>`,
    [target]: `<body>${await server.read(
      "/api/v1/snippet?pixel=1",
    )}<script src="${server.url}/api/v1/script.js" siteId="${site}"></script>
      <script>pinstats("early"); fetch("/ran?prerendering=" + document.prerendering)</script>`,
  };
  const [ran, open] = [[], Promise.withResolvers()];
  await using web = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    if (pathname === "/ran") ran.push(search);
    if (pathname === "/when") await open.promise;
    return new Response(pages[pathname] ?? "", { headers: { "content-type": "text/html" } });
  });
  const counts = async () => {
    const { pageviews, breakdowns } = await server.siteReport(site);
    return [(await server.stats(BAFY)).pageviews, pageviews, breakdowns.event?.length ?? 0];
  };

  const flags = [
    "--headless",
    "--no-first-run",
    "--remote-debugging-port=0",
    `--user-data-dir=${folder.path}/profile`,
    ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
  ];
  await using _chromium = spawn(program("chromium"), [
    ...CHROMIUM_FLAGS,
    ...flags,
    `http://127.0.0.1:${web.addr.port}/`,
  ]);
  try {
    await until("the prerender", () => ran.length > 0);
    await sleep(500);
    assert.deepEqual(await counts(), [0, 0, 0]);
  } finally {
    open.resolve();
  }
  await until("the views", async () => (await counts()).every(Boolean));
  await sleep(400);
  assert.deepEqual([await counts(), ran], [[1, 1, 1], ["?prerendering=true"]]);
});
