/// <reference lib="dom" />
// A share link has its secret in the fragment, which a browser sends to no server. The script sends it as a header.

/** The fragment with the secret, on a shared dashboard that has one. */
export function shareHash(): string {
  return document.querySelector("[data-shared]") && /^#[\w-]{43}(?![\w-])/.exec(location.hash)?.[0] || "";
}

export function shareHeaders(): Record<string, string> {
  return shareHash() ? { "pinstats-share": shareHash().slice(1) } : {};
}

/** Gives the secret to the links within the dashboard, so that they also open in a new tab. */
export function carryShareHash(): void {
  const hash = shareHash();
  for (const link of hash ? document.querySelectorAll("a[href^='?']") : []) {
    link.setAttribute("href", link.getAttribute("href")!.replace(/(#.*)?$/, hash));
  }
}

/** Saves a file that a plain link could not ask for. */
export async function save(response: Response): Promise<void> {
  const name = /filename\*=UTF-8''(.*)/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? "";
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
  URL.revokeObjectURL(href);
}
