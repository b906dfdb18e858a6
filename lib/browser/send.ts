/// <reference lib="dom" />

/** Posts JSON as `text/plain`, which needs no preflight, in a way that outlives the page. */
export function send(url: string | URL, hit: object): void {
  const body = JSON.stringify(hit);
  if (navigator.sendBeacon?.(url, body)) return;
  fetch(url, { method: "POST", body, keepalive: true, mode: "no-cors" }).catch(() => {});
}

/** Calls `view` when a person sees the page: not while it is prerendered, and again when Back restores it. */
export function whenSeen(view: (isRestored?: boolean) => void): void {
  if ((document as { prerendering?: boolean }).prerendering) {
    document.addEventListener("prerenderingchange", () => view());
  } else view();
  addEventListener("pageshow", (event) => event.persisted && view(true));
}

/** Calls `leave` at each moment that may be the page's last. A phone ends a hidden page without `pagehide`. */
export function whenLeaving(leave: () => void): void {
  addEventListener("pagehide", leave);
  addEventListener("visibilitychange", leave);
}

/** After a reload or Back the browser still has the first referrer and campaign, which were counted then. */
export const isRevisit = (): unknown => performance.navigation.type;
