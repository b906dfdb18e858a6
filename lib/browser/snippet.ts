/// <reference lib="dom" />
// The inline script for a page on IPFS. A published page can never change, so neither can what this sends.
import { askRelease, placeOfPage } from "./place.ts";
import { isRevisit, send, whenLeaving, whenSeen } from "./send.ts";

/** The server puts its own URL in place of this name. */
declare const TRACK_URL: string;

const page = self as { pinstatsCounted?: boolean };

try {
  // The fallback pixel follows in the same element. It is lazy, so it never loads once that has left the page.
  document.currentScript?.closest("[data-pinstats]")?.remove();

  if (!page.pinstatsCounted) {
    page.pinstatsCounted = true;
    const place = placeOfPage();
    const url = `${TRACK_URL}?at=${encodeURIComponent(place.at)}`;
    const asking = place.cid ? undefined : askRelease(place);

    let ping: Record<string, string> | undefined;
    whenSeen((isRestored) => {
      let isSent = false;
      const count = (): void => {
        if (isSent || !(place.cid || place.name)) return;
        isSent = true;
        const ref = isRestored || isRevisit() ? "" : document.referrer.slice(0, 200);
        send(url, ping = { ...place, event: "pageview", ref });
      };
      // One who leaves before the gateway has answered counts for the name alone.
      whenLeaving(count);
      if (asking) asking.then(count);
      else count();
    });

    // A policy that blocks the request may still allow an image.
    addEventListener("securitypolicyviolation", (event) => {
      if (!ping || event.disposition !== "enforce" || !url.startsWith(event.blockedURI || "-")) return;
      new Image().src = url.replace(/track\?.*/, "pixel.gif?") + new URLSearchParams(ping);
      ping = undefined;
    });
  }
} catch {
  // Counting must never break the page.
}
