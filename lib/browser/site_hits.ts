/// <reference lib="dom" />
// Turns what happens on a site's page into its hits, each once and in order.
import { followOptOutLink, isOptedOut } from "./opt_out.ts";
import { askRelease, placeOfPage } from "./place.ts";
import { keptQuery, watchUrl } from "./routes.ts";
import { isRevisit, send, whenLeaving, whenSeen } from "./send.ts";

export type Hit = Record<string, unknown>;

/** How long a view waits for a router to redirect it, in ms, from the page's load or from the change of the URL. */
const SETTLE = 700;
const MAX_LOADING = 7000;

/** How the page was loaded. Its `name` is the URL as it was before any router changed it. */
export const load = performance.getEntriesByType("navigation")[0] as
  | PerformanceNavigationTiming & { activationStart?: number }
  | undefined;

/** Whether the site's pixel has counted this load of the page. If it has not, it is kept from doing so. */
function yieldsToPixel(site: string): unknown {
  const pixel = document.querySelector<HTMLImageElement>(`img[src*="site=${site}"]`);
  // The server takes the pixel of a prerendered page for a prefetch.
  return pixel && !load?.activationStart &&
    (pixel.naturalWidth || !pixel.complete && pixel.loading !== "lazy" || pixel.removeAttribute("src"));
}

/** Counts views from now on, and gives the function that reports other hits. `site` is encoded for a URL. */
export function track(site: string, base: string, params: string[], isOnIpfs: boolean): (hit: Hit) => void {
  const landing = load?.name || location.href;
  const place = placeOfPage();
  let asking: unknown = !place.cid && (place.name || isOnIpfs) && askRelease(place).then(() => flush(asking = false));
  let isSeen: boolean;
  /** Hits that wait while the last view may still be redirected, or the release is not known. */
  const waiting: Hit[] = [];
  /** That view, and the campaign that it came with. */
  let open: Hit | undefined;
  let campaign: URLSearchParams | string;
  let first: Hit | undefined;
  let shown: string;
  let hasStepped: boolean;
  let timer: ReturnType<typeof setTimeout>;

  function flush(isLast?: boolean): void {
    if (!isSeen || open || asking && !isLast) return;
    const query = new URLSearchParams({ ...place, touch: navigator.maxTouchPoints as unknown as string });
    for (const hit of waiting.splice(0)) {
      if (hit === first && yieldsToPixel(site) || isOptedOut()) continue;
      send(new URL(`sites/${site}/stats?${query}`, base), hit);
    }
  }

  function close(): void {
    open = undefined;
    flush();
  }

  function closeSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(close, document.readyState === "complete" ? SETTLE : MAX_LOADING);
  }

  /** Takes note of the page that is shown now. */
  function look(): void {
    followOptOutLink(location.href);
    const route = /^#!?\/[^?#]+/.exec(location.hash) || "";
    const query = keptQuery(location.href, (name) => params.includes(name));
    // A router that only tidies the URL, from /a to /a/ or from / to /#/, shows no other page.
    const key = (location.pathname + route).replace(/(\/index\.html?|\/)(?=#|$)/g, "") + query;
    if (isSeen && key !== shown) {
      shown = key;
      if (hasStepped || !open) {
        close();
        campaign = "";
        waiting.push(open = {});
      }
      open.pageView = `${location.pathname}?${query}&${campaign}${route}`.slice(0, 2000);
      closeSoon();
    }
    hasStepped = false;
  }

  followOptOutLink(landing);
  watchUrl((isStep) => {
    hasStepped ||= isStep;
    // Waiting a tick makes one view of a navigation that changes the history twice.
    setTimeout(look);
  });
  addEventListener("load", closeSoon);
  // After a click, a change of the URL is the reader's doing.
  addEventListener("click", close, true);
  whenLeaving(() => {
    look();
    close();
    flush(true);
  });
  whenSeen((isRestored) => {
    isSeen = true;
    hasStepped = false;
    shown = "?";
    campaign = "";
    waiting.unshift(open = {});
    first ||= open;
    if (!isRestored && !isRevisit()) {
      campaign = keptQuery(landing, (name) => /^(utm_(source|medium|campaign|content|term)|ref|source)$/.test(name));
      open.referrer = document.referrer.replace(/[?#].*/, "").slice(0, 2000);
    }
    look();
  });
  return (hit) => {
    // An event belongs to the page that a router has just shown.
    look();
    waiting.push(hit);
    flush();
  };
}
