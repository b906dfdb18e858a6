import { createRequire } from "node:module";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build, stop } from "esbuild";
import { until } from "../support/process.ts";
import { test } from "../support/test.ts";
import { ENGINES } from "./engines.ts";
import { startVisits } from "./tracked_site.ts";

// Each app redirects / to /home and /old to /new, has a link to its next page, and marks the page that it shows.
const NEXT = '{ "/home": "/a", "/a": "/old", "/new": "/b" }';
const APPS = {
  "React Router": `
    import { createElement as h } from "react";
    import { createRoot } from "react-dom/client";
    import { BrowserRouter, HashRouter, Link, Navigate, Route, Routes, useLocation } from "react-router";
    const Page = () => h(Link, { id: useLocation().pathname.slice(1), to: ${NEXT}[useLocation().pathname] ?? "/" }, "Next");
    const redirect = (path, to) => h(Route, { path, element: h(Navigate, { to, replace: true }) });
    createRoot(app).render(h(mode === "hash" ? HashRouter : BrowserRouter, null,
      h(Routes, null, redirect("/", "/home"), redirect("/old", "/new"), h(Route, { path: "*", element: h(Page) }))));`,
  "Vue Router": `
    import { createApp, h } from "vue";
    import { createRouter, createWebHashHistory, createWebHistory, RouterLink, RouterView } from "vue-router";
    const Page = { render: ({ $route }) => h(RouterLink, { id: $route.path.slice(1), to: ${NEXT}[$route.path] ?? "/" }, () => "Next") };
    const router = createRouter({
      history: mode === "hash" ? createWebHashHistory() : createWebHistory(),
      routes: [{ path: "/", redirect: "/home" }, { path: "/old", redirect: "/new" }, { path: "/:any", component: Page }],
    });
    createApp({ render: () => h(RouterView) }).use(router).mount("#app");`,
};

/** Deno keeps packages in its own cache, where esbuild does not look. */
const denoPackages = {
  name: "deno",
  setup: (build) =>
    build.onResolve({ filter: /^[@a-z]/ }, ({ path, importer }) => ({
      path: importer === "<stdin>" ? fileURLToPath(import.meta.resolve(path)) : createRequire(importer).resolve(path),
    })),
};

async function bundle(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: dirname(fileURLToPath(import.meta.url)) },
    bundle: true,
    write: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    plugins: [denoPackages],
  });
  await stop();
  return outputFiles[0].text;
}

/** The app comes later than the tracker would wait on a loaded page, or the tag comes once the app has redirected. */
const ORDERS = {
  before: { delay: 1200, html: (tag) => tag },
  after: {
    delay: 0,
    html: (tag) =>
      `<script>new MutationObserver((_, observer) => {
        if (!app.querySelector("a")) return;
        observer.disconnect();
        document.body.append(document.createRange().createContextualFragment(${
        JSON.stringify(tag).replace("</", "<\\/")
      }));
      }).observe(app, { childList: true, subtree: true })</script>`,
  },
};

for (const [engine, launch] of ENGINES) {
  test(`the tracker under real routers in ${engine}`, async (t) => {
    await using visits = await startVisits(launch);
    for (const [router, source] of Object.entries(APPS)) {
      const code = await bundle(source);
      for (const mode of ["history", "hash"]) {
        for (const [order, { delay, html }] of Object.entries(ORDERS)) {
          await t.step(`${router} in ${mode} mode, with the tag ${order} the app`, async () => {
            const { page, expect } = await visits.visit(
              "/?utm_campaign=launch",
              (tag) =>
                `<div id="app"></div><script>mode = "${mode}"</script>${
                  html(tag)
                }<script defer src="/app.js"></script>`,
              { pages: { "/app.js": () => sleep(delay, [code, { "content-type": "text/javascript" }]) } },
            );
            const shows = (id) =>
              until(id, () => page.evaluate(`!!document.getElementById("${id}") && !!window.pinstats`));
            for (const id of ["home", "a", "new"]) {
              await shows(id);
              await page.click(`#${id}`);
            }
            await shows("b");
            await page.evaluate("history.back()");
            await shows("new");
            await page.reload();
            await expect({
              pageView: { "/home": 1, "/a": 1, "/new": 3, "/b": 1 },
              referrer: { "example.com": 1, "(none)": 5 },
              utm_campaign: { launch: 1, "(none)": 5 },
            });
          });
        }
      }
    }
  });
}
