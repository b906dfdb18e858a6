import { memo } from "../util/memo.ts";

/** `example.org` is that host alone, `.example.org` is that host and all under it, `*` is every host. */
export type HostRule = string;

/** The host in an `Origin` or `Referer`, without port or letter case. `null` and nonsense name none. */
export const hostOf: (url: string) => string | undefined = memo((url) =>
  URL.parse(url)?.hostname.toLowerCase().replace(/\.$/, "") || undefined
);

/** Reads a rule as people write it, also with a scheme, a port or `*.`. */
export function parseHostRule(text: string): HostRule | undefined {
  if (text === "*") return text;
  const [, wildcard, rest] = /^(?:https?:\/\/)?(\*?\.)?([^/?#@*]+)\/?$/i.exec(text.trim()) ?? [];
  const host = rest && hostOf(`http://${rest}`);
  if (!host || host.length > 253 || !/^[\w-]+(\.[\w-]+)*$|^\[.+\]$/.test(host)) return undefined;
  return wildcard ? `.${host}` : host;
}

export function matchesAny(host: string, rules: readonly HostRule[]): boolean {
  return rules.some((rule) =>
    rule === host || rule === "*" || rule.startsWith(".") && (host.endsWith(rule) || host === rule.slice(1))
  );
}

/** The rules for a site's own pages: its URL's host with and without `www.`, and its `origins`. */
export function ownHosts({ url, origins }: { url: string; origins: readonly HostRule[] }): HostRule[] {
  const host = hostOf(url)?.replace(/^www\./, "");
  return host ? [host, `www.${host}`, ...origins] : [...origins];
}
