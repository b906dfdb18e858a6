import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { chartLibrary } from "../../lib/package_files.ts";
import { lazy } from "../../lib/util/lazy.ts";
import { respond } from "../http/respond.ts";
import { type Route, route } from "../http/route.ts";

const own = (name: string): URL => new URL(`../../lib/browser/${name}`, import.meta.url);

/** A browser keeps the file, and asks each time whether it has changed. */
function asset(name: string, file: URL, type: string): Route {
  const load = lazy(async () => {
    const plain = new Uint8Array(await readFile(file));
    return { plain, gzip: new Uint8Array(gzipSync(plain)), etag: `W/"${hash("sha256", plain).slice(0, 16)}"` };
  });
  return route({
    method: "GET",
    path: `/assets/${name}`,
    access: "anyone",
    async handle({ request }): Promise<Response> {
      const { plain, gzip, etag } = await load();
      const headers = { etag, "cache-control": "no-cache", vary: "Accept-Encoding" };
      if (request.headers.get("if-none-match") === etag) return new Response(null, { status: 304, headers });
      if (!request.headers.get("accept-encoding")?.includes("gzip")) return respond(plain, type, { headers });
      return respond(gzip, type, { headers: { ...headers, "content-encoding": "gzip" } });
    },
  });
}

export const assetRoutes: Route[] = [
  asset("style.css", own("style.css"), "text/css; charset=utf-8"),
  asset("icon.svg", own("icon.svg"), "image/svg+xml"),
  asset("pages.js", own("built/pages.js"), "text/javascript; charset=utf-8"),
  asset("chart.js", chartLibrary, "text/javascript; charset=utf-8"),
];
