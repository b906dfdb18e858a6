/// <reference lib="dom" />

/** Posts JSON as `text/plain`, which needs no preflight, in a way that outlives the page. */
export function send(url: string, hit: object): void {
  const body = JSON.stringify(hit);
  try {
    if (navigator.sendBeacon(url, body)) return;
  } catch {
    // There is no sendBeacon, or a content blocker has broken it.
  }
  fetch(url, { method: "POST", body, keepalive: true, mode: "no-cors", credentials: "omit" }).catch(() => {});
}

/** Calls `view` when a person sees the page: not while it is prerendered, and again when Back restores it. */
export function whenSeen(view: (isRestored: boolean) => void): void {
  if ((document as { prerendering?: boolean }).prerendering) {
    document.addEventListener("prerenderingchange", () => view(false));
  } else view(false);
  addEventListener("pageshow", (event) => event.persisted && view(true));
}
