import { rows } from "../support/client.ts";
import { scratch, startServer } from "../support/process.ts";
import { servePages } from "./browser.ts";
import { arrive, settles, TRACKER_QUIET } from "./engines.ts";

/** A service and a browser, to visit sites that have the tracker. */
export async function startVisits(launch) {
  const folder = scratch();
  const server = await startServer({ KV_PATH: `${folder.path}/kv.db`, AUTH: "off" });
  const browser = await launch();
  const webs = [];
  let last;
  return {
    server,
    /** Arrives at a new site in a new profile, by a link unless `isTyped`. `html(tag, site)` is each page that `pages` lacks. */
    async visit(path, html = (tag) => tag, { pages = {}, fields, isTyped, open = () => browser.open() } = {}) {
      const web = servePages(pages);
      webs.push(web);
      const site = await server.createSite({ url: web.url, ...fields });
      const tag = `<script async src="${server.url}/prod/v1/script.js" siteId="${site}"></script>`;
      pages["/links"] = "<title>Links</title>";
      const [body, ...rest] = [html(tag, site)].flat();
      pages["*"] = [`<!doctype html><title>App</title>${body}`, ...rest];
      // Its browser may be gone.
      await last?.close().catch(() => {});
      const page = last = await open();
      const url = new URL(path.replace("PORT", web.port), web.url).href;
      await (isTyped ? page.goto(url) : arrive(page, `http://news.example.com:${web.port}/links`, url));
      /** Takes the rows of each category. */
      const expect = (expected) =>
        settles(
          async () => {
            const report = await server.siteReport(site, `categories=${Object.keys(expected)}`);
            const counts = (category) => Object.fromEntries(report.breakdowns[category] ? rows(report, category) : []);
            return Object.fromEntries(Object.keys(expected).map((category) => [category, counts(category)]));
          },
          expected,
          TRACKER_QUIET,
        );
      return { site, page, web, expect };
    },
    async [Symbol.asyncDispose]() {
      for (const part of [browser, ...webs, server]) await part[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}
