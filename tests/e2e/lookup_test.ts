import assert from "node:assert/strict";
import { scratch, startServer } from "../support/process.ts";
import { BAFY, cidOf } from "../support/samples.ts";
import { test } from "../support/test.ts";
import { assertUsable, launch } from "./browser.ts";

test("a slip in a pasted CID gets a message beside its field, and no later lookup inherits a CID", async () => {
  using folder = scratch();
  await using server = await startServer({ KV_PATH: `${folder.path}/kv.db` });
  await using browser = await launch();
  const page = await browser.open();
  async function enter(label, text) {
    await page.getByLabel(label).fill(text);
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
    return new URL(page.url()).pathname;
  }
  const [HOME, ANOTHER] = ["CID, name or gateway link", "Count another release"];

  await page.goto(server.url);
  const pasted = `${cidOf(1)} ${BAFY.slice(1)} ${cidOf(2)}`;
  await enter(HOME, pasted);
  assert.match(await page.getByRole("alert").textContent(), /^"afybei\w+" has no whole CID/);
  assert.equal(await page.getByLabel(HOME).inputValue(), pasted);
  await assertUsable(page);

  assert.equal(await enter(HOME, BAFY), `/cid/${BAFY}`);
  assert.equal(await enter(ANOTHER, "bafyoops"), `/cid/${BAFY}`);
  await page.getByText('"bafyoops" has no whole CID').waitFor();
  assert.equal(await enter(ANOTHER, cidOf(1)), `/cid/${BAFY},${cidOf(1)}`);

  await page.goto(server.url);
  assert.equal(await enter(HOME, encodeURIComponent(`https://ipfs.io/ipfs/${cidOf(2)}/ipns/a`)), `/cid/${cidOf(2)}`);
});
