import assert from "node:assert/strict";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { CHROME } from "../support/samples.ts";
import { program } from "./programs.ts";

/** Hosts that lead to loopback in the tests' browsers. */
const TEST_HOSTS = ["localhost", "*.localhost", "*.test", "*.example.com", "*.example.org", "*.eth.limo"];

/** Chromium reaches loopback alone, with a person's user agent in place of its headless one. */
export const CHROMIUM_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  `--host-resolver-rules=${
    TEST_HOSTS.map((host) => `MAP ${host} 127.0.0.1,`).join("")
  }MAP * ~NOTFOUND,EXCLUDE 127.0.0.1`,
  `--user-agent=${CHROME}`,
];

export async function launch() {
  const browser = await chromium.launch({
    executablePath: program("chromium"),
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
    args: CHROMIUM_FLAGS,
  });
  return {
    /** A page in a new profile. It keeps its console's errors in `errors`, and what it fetched in `requests`. */
    async open(options = {}) {
      const page = await (await browser.newContext(options)).newPage();
      page.setDefaultTimeout(20_000);
      const [errors, requests] = [[], []];
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("request", (request) => requests.push(request));
      return Object.assign(page, { errors, fetched: requests });
    },
    [Symbol.asyncDispose]: () => browser.close(),
  };
}

/** Fails on any axe-core violation, in light and in dark, and on a page wider than a phone. */
export async function assertUsable(page) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  const size = page.viewportSize();
  for (const [colorScheme, width] of [["light", 1440], ["dark", 320]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
    assert.ok(passes.length > 10);
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
      [],
      `${page.url()} in ${colorScheme}`,
    );
    await page.waitForFunction((width) => document.documentElement.scrollWidth <= width, width);
  }
  await page.setViewportSize(size);
}

/**
 * Serves pages on loopback. `pages` maps a path to HTML, to `[html, headers, status]`, or to a function
 * that gives one of those; `*` takes any other path.
 */
export function servePages(pages) {
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const page = pages[new URL(request.url).pathname] ?? pages["*"];
    const [html, headers, status = html ? 200 : 204] = [typeof page === "function" ? await page(request) : page].flat();
    return new Response(html ?? null, {
      status,
      headers: { "content-type": "text/html; charset=utf-8", ...headers },
    });
  });
  return {
    port: server.addr.port,
    url: `http://localhost:${server.addr.port}`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
