import { readFileSync } from "node:fs";
import { ROOT } from "./process.ts";

export const doc = (path) => readFileSync(ROOT + path, "utf8");

/** The one code block of a page that holds `text`. */
export function codeBlock(path, text) {
  const blocks = [...doc(path).matchAll(/^ *```\w*\n(.*?)^ *```/gms)].map(([, block]) => block).filter((block) =>
    block.includes(text)
  );
  if (blocks.length !== 1) throw new Error(`${path} has ${blocks.length} code blocks with ${text}`);
  return blocks[0];
}
