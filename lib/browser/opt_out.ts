/// <reference lib="dom" />
// The owner's wish to be left out: the one thing that the tracker ever stores.

/** A hash router may have made a route of the hash. */
const LINK = /#!?\/?pinstats-(ignore|count|status)$/;

export function isOptedOut(): unknown {
  try {
    return localStorage["pinstats-ignore"];
  } catch {
    // A sandboxed frame has no storage.
  }
}

/** Does what `url` asks, if it is one of the dashboard's links, and tells which state holds then. */
export function followOptOutLink(url: string): void {
  const asked = LINK.exec(url)?.[1];
  if (!asked) return;
  history.replaceState(history.state, "", location.href.replace(LINK, ""));
  try {
    if (asked === "ignore") localStorage["pinstats-ignore"] = 1;
    if (asked === "count") delete localStorage["pinstats-ignore"];
  } catch {
    // The message says that nothing has changed.
  }
  alert(`Visits from this browser are ${isOptedOut() ? "no longer " : asked === "count" ? "again " : ""}counted.`);
}
