import { canonicalCid } from "./cid.ts";
import { Problem } from "./util/problem.ts";
import { quote, splitList } from "./util/text.ts";

function firstCid(text: string): string | undefined {
  if (/[./]ipns[./]|^ipns:/i.test(text)) {
    throw new Problem(
      400,
      "That is an IPNS link. Views are counted by CID, so paste the link that has /ipfs/ or .ipfs. in it.",
    );
  }
  return text.split(/[^a-z\d]+/i).values().map((word) => canonicalCid(word)).find((cid) => cid !== undefined);
}

/** The CIDs in what a person pastes: CIDs or gateway links of any shape, with anything between them. */
export function pastedCids(pasted: string): string[] {
  const text = pasted.replace(/\p{Cf}/gu, "");
  const items = splitList(text);
  const found = items.map(firstCid);
  const cids = found.filter((cid) => cid !== undefined);
  // A long link that a mail or a chat has wrapped comes with white space inside its CID.
  const joined = cids.length === 0 ? firstCid(items.join("")) : undefined;
  if (joined) return [joined];
  const broken = items.find((item, index) => !found[index] && /\b(Qm|baf)\w{20}/.test(item));
  if (cids.length > 0 && broken === undefined) return cids;
  if (items.length === 0) throw new Problem(400, "Paste a CID or a gateway link.");
  throw new Problem(400, `${quote(broken ?? text.trim())} has no whole CID in it. A CID looks like bafy… or Qm….`);
}
