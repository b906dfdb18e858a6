import { CAMPAIGN_CATEGORIES } from "../categories.ts";
import { splitGatewayPath } from "../cid.ts";

export interface Page {
  /** One spelling for each page, without its query. */
  path: string;
  /** The CID in a path gateway's prefix. */
  cid: string | undefined;
  campaign: [category: string, value: string][];
}

function splitAt(text: string, mark: string): [before: string, after: string] {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

function trimPath(path: string): string {
  return path.replace(/\/index\.html?$/i, "").replace(/(?<!\/)\/+$/, "");
}

function readable(path: string): string {
  try {
    return decodeURI(path).normalize();
  } catch {
    return path;
  }
}

/** Reads a `pageView`: a path or a URL, with any query and hash. A hash such as `#/docs` is part of the path. */
export function parsePage(pageView: string): Page {
  const [beforeHash, hash] = splitAt(pageView.trim().replace(/^https?:\/\/[^/?#]*/i, ""), "#");
  const [pathname, query] = splitAt(beforeHash, "?");
  const [route, routeQuery] = splitAt(/^!?(\/[^#]*)/.exec(hash)?.[1] ?? "", "?");
  const { cid, path } = splitGatewayPath(pathname);
  const parameters = new URLSearchParams(`${query}&${routeQuery}`);
  return {
    path: readable(trimPath(path) + trimPath(route)) || "/",
    cid,
    campaign: CAMPAIGN_CATEGORIES.map((name) => [name, parameters.get(name) ?? ""]),
  };
}
