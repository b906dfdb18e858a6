/// <reference lib="dom" />
// script.js: counts a site's page views, and gives the page a function for its own categories.
import { send, whenSeen } from "./send.ts";

type Hit = string | Record<string, unknown>;

interface Pinstats {
  (hit: Hit): void;
  /** Calls that a stub kept until this script had loaded. */
  q?: ArrayLike<Hit>[];
  sites?: string[];
}

const OPT_OUT = "pinstats-ignore";
const page = globalThis as { pinstats?: Pinstats };

/** The dashboard links to the site with one of two hashes. Nothing else is ever stored. */
function followOptOutLink(): void {
  // A hash router may have made a route of it by now.
  const asked = /^#!?\/?pinstats-(ignore|count)$/.exec(location.hash);
  if (!asked) return;
  const ignore = asked[1] === "ignore";
  history.replaceState(history.state, "", location.pathname + location.search);
  if (ignore) localStorage.setItem(OPT_OUT, "1");
  else localStorage.removeItem(OPT_OUT);
  alert(`Visits from this browser are ${ignore ? "no longer" : "again"} counted.`);
}

function isOptedOut(): boolean {
  try {
    return !!localStorage.getItem(OPT_OUT);
  } catch {
    // A sandboxed frame has no storage.
    return false;
  }
}

/** The path and the route in the hash. A query or a `#section` makes no other page. */
function currentPage(): string {
  return (location.pathname + (/^#!?\/[^?#]+/.exec(location.hash)?.[0] ?? "")).slice(0, 2000);
}

function track(script: HTMLScriptElement, siteId: string): (hit: Hit) => void {
  const url = new URL(`sites/${encodeURIComponent(siteId)}/stats`, script.src).href;
  let isSeen = false;
  let counted: string | undefined;
  const early: Hit[] = [];

  function report(hit: Hit): void {
    if (!isSeen) early.push(hit);
    else if (!isOptedOut()) send(url, typeof hit === "string" ? { event: hit } : hit);
  }

  function view(referrer?: string): void {
    followOptOutLink();
    const pageView = currentPage();
    // A router that only tidies the URL, from /a to /a/ or from / to /#/, shows no other page.
    const key = pageView.replace(/(\/index\.html?|\/)(?=#|$)/g, "");
    if (!isSeen || counted === key) return;
    counted = key;
    const hit: Record<string, unknown> = {
      pageView,
      referrer,
      cid: /^(\w+)\.ipfs\./.exec(location.hostname)?.[1],
    };
    // Only the campaign leaves the browser: the rest of a query may hold secrets.
    new URLSearchParams(`${location.search}&${location.hash.split("?")[1] ?? ""}`).forEach((value, name) => {
      if (/^utm_(source|medium|campaign)$/.test(name)) hit[name] = value.slice(0, 256);
    });
    report(hit);
  }

  // Waiting a tick makes one view of a navigation that changes the history twice.
  const onNavigation = (): unknown => setTimeout(() => view());
  for (const method of ["pushState", "replaceState"] as const) {
    const original = history[method];
    history[method] = function (this: History, ...args: Parameters<History["pushState"]>): void {
      original.apply(this, args);
      onNavigation();
    };
  }
  addEventListener("popstate", onNavigation);
  addEventListener("hashchange", onNavigation);

  whenSeen((isRestored) => {
    isSeen = true;
    counted = undefined;
    const referrer = document.referrer.replace(/[?#].*/, "").slice(0, 200);
    view(isRestored || referrer.startsWith(`${location.origin}/`) ? undefined : referrer);
    early.splice(0).forEach(report);
  });
  return report;
}

const script = document.currentScript as HTMLScriptElement;
const siteId = script.getAttribute("siteId");
const earlier = page.pinstats;
const sites = earlier?.sites ?? [];

if (siteId && !sites.includes(siteId)) {
  const report = track(script, siteId);
  // With tags of two sites on one page, an event goes to both.
  page.pinstats = Object.assign((hit: Hit): void => {
    report(hit);
    if (sites.length > 0) earlier?.(hit);
  }, { sites: [...sites, siteId] });
  earlier?.q?.forEach((call) => call[0] && report(call[0]));
}
