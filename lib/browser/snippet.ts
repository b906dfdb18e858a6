/// <reference lib="dom" />
// The inline script for a page on IPFS. A published page can never change, so neither can what this sends.
import { send, whenSeen } from "./send.ts";

/** The server puts its own URL in place of this name. */
declare const TRACK_URL: string;

const page = globalThis as { pinstatsCounted?: boolean };

/** The fallback pixel comes after this script. It is lazy, so it never loads once it is hidden. */
function hidePixels(): void {
  document.querySelectorAll<HTMLElement>("img[data-pinstats]").forEach((pixel) => pixel.style.display = "none");
}

try {
  const observer = new MutationObserver(hidePixels);
  observer.observe(document, { childList: true, subtree: true });
  addEventListener("load", () => observer.disconnect());

  const found = /^(\w{32,})\.ipfs\./.exec(location.hostname) ||
    /^\/(?:ipfs|gateway)\/(\w{32,})/.exec(location.pathname);
  if (found && !page.pinstatsCounted) {
    page.pinstatsCounted = true;
    whenSeen(() => send(TRACK_URL, { cid: found[1], event: "pageview", ref: document.referrer.slice(0, 200) }));
  }
} catch {
  // Counting must never break the page.
}
