import { readFile } from "node:fs/promises";
import { lazy } from "./util/lazy.ts";

/** A file that `deno task build` makes from the browser code. */
export function builtFile(name: string): () => Promise<string> {
  return lazy(() => readFile(new URL(`./browser/built/${name}`, import.meta.url), "utf8"));
}

const snippetCode = builtFile("snippet.js");

// In all of these, `base` is an origin with nothing in it that HTML or a script would have to escape.

/** The inline script; with `pixel`, followed by an image that loads only where the script cannot run. */
export async function snippetHtml(base: string, { pixel }: { pixel: boolean }): Promise<string> {
  const script = `<script>${(await snippetCode()).trim().replace("TRACK_URL", `"${base}/api/v1/track"`)}</script>\n`;
  if (!pixel) return script;
  return `${script}<img data-pinstats src="${base}/api/v1/pixel.gif" alt="" width="1" height="1" loading="lazy" ` +
    `referrerpolicy="no-referrer-when-downgrade" style="position:fixed;top:0;left:0">\n`;
}

export function trackerHtml(base: string, siteId: string): string {
  const attribute = siteId.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<script async src="${base}/api/v1/script.js" siteId="${attribute}"></script>`;
}

export function sitePixelHtml(base: string, siteId: string): string {
  return `<img src="${base}/api/v1/pixel.gif?site=${encodeURIComponent(siteId)}" alt="" width="1" height="1" ` +
    `referrerpolicy="no-referrer-when-downgrade">`;
}
