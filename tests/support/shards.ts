// Deno loads the whole product anew for each test file, which takes longer than most files' tests. So `deno task test`
// runs the files of tests/shards/, each of which takes a share of the test files.
import { readdirSync } from "node:fs";

const TESTS = new URL("../", import.meta.url);

/** `url` is that of a file in tests/shards/. */
export async function importShare(url) {
  const shards = readdirSync(new URL(".", url)).sort();
  const own = shards.indexOf(url.split("/").at(-1));
  const files = readdirSync(TESTS, { recursive: true }).filter((name) => /^(?!e2e).*_test\.ts$/.test(name)).sort();
  for (const [index, file] of files.entries()) {
    if (index % shards.length === own) await import(new URL(file, TESTS).href);
  }
}
