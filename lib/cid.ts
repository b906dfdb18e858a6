import { bases } from "multiformats/basics";
import { CID } from "multiformats/cid";
import { memo } from "./util/memo.ts";
import { Problem } from "./util/problem.ts";
import { quote } from "./util/text.ts";

const MAX_LENGTH = 128;
const decoders = new Map<string, { decode(text: string): Uint8Array<ArrayBuffer> }>(
  Object.values(bases).map((base) => [base.prefix, base.decoder]),
);

/** The CIDv1 base32 form of any spelling of a CID, or undefined if `text` is none. */
export const canonicalCid: (text: string) => string | undefined = memo((text) => {
  if (text.length > MAX_LENGTH) return undefined;
  try {
    // Base32 and base36 carry nothing in their letter case, and phones capitalise a first letter.
    const spelling = /^[bk]/i.test(text) ? text.toLowerCase() : text;
    // CID.parse keeps the spelling that it was given, so the bytes are encoded anew.
    const cid = CID.decode(CID.parse(spelling, decoders.get(spelling.charAt(0))).toV1().bytes).toString();
    // Links and commands name a CID by this form, so it has to be one that is taken too.
    return cid.length <= MAX_LENGTH ? cid : undefined;
  } catch {
    return undefined;
  }
});

/** Like `canonicalCid`, but text that is no CID is a 400. */
export function requireCid(text: string): string {
  const cid = canonicalCid(text);
  if (cid) return cid;
  throw new Problem(400, `${quote(text)} is not a CID. A CID looks like bafy… or Qm… and has at most 128 characters.`);
}

/** The CID in a host of the form `{cid}.ipfs.*`, and the host without it. */
export function splitGatewayHost(host: string): { cid: string | undefined; gateway: string } {
  const dot = host.indexOf(".");
  const cid = host.startsWith(".ipfs.", dot) ? canonicalCid(host.slice(0, dot)) : undefined;
  return { cid, gateway: cid ? host.slice(dot + 1) : host };
}

/** The CID in a path that starts with `/ipfs/{cid}` or `/gateway/{cid}`, and the path without it. */
export function splitGatewayPath(path: string): { cid: string | undefined; path: string } {
  const match = /^\/(?:ipfs|gateway)\/([^/]+)/.exec(path);
  const cid = match?.[1] && canonicalCid(match[1]);
  return cid ? { cid, path: path.slice(match[0].length) || "/" } : { cid: undefined, path };
}

/** The CID of the content that a gateway or `ipfs://` URL points at. */
export function cidInUrl(url: URL): string | undefined {
  if (url.protocol === "ipfs:") return canonicalCid(url.hostname);
  return splitGatewayHost(url.hostname).cid ?? splitGatewayPath(url.pathname).cid;
}
