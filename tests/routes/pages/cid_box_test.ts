import assert from "node:assert/strict";
import { openApp } from "../../support/app.ts";
import { textOf } from "../../support/forms.ts";
import { BAFY, BASE36, cidOf, QM } from "../../support/samples.ts";
import { test } from "../../support/test.ts";

test("the box takes a CID or a gateway link in any shape", async () => {
  await using app = await openApp();
  const lookUp = async (query) => (await app.call("GET", `/cid?${new URLSearchParams(query)}`)).headers.get("location");
  for (
    const q of [
      `  ${QM}\n`,
      BASE36,
      `https://${BAFY}.ipfs.inbrowser.link/docs/?a=1#b`,
      `eu.orbitor.dev/ipfs/${QM}/index.html`,
      `https://ipfs.cloud.fx.land/gateway/${QM}`,
      `ipfs://${QM}`,
      `<https://ipfs.io/ipfs/${QM}>.`,
      `“${BAFY.toUpperCase()}”\u200b`,
      `https://ipfs.io/ipfs/${BAFY.slice(0, 30)} ${BAFY.slice(30)}/`,
      `Have a look: https://ipfs.io/ipfs/${QM}`,
      `${QM}, ${BAFY}`,
    ]
  ) assert.equal(await lookUp({ q }), `/cid/${BAFY}`, q);
  assert.equal(await lookUp({ q: QM, with: cidOf(1) }), `/cid/${cidOf(1)},${BAFY}`);
});

test("a bad CID gets a page that says what is wrong", async () => {
  await using app = await openApp();
  for (
    const [path, cause] of [
      ["/cid?q=hello", /"hello" has no whole CID/],
      [`/cid?q=${BAFY},${QM.slice(0, -1)}`, /has no whole CID/],
      ["/cid/nope", /"nope" is not a CID/],
    ]
  ) {
    const { status, headers, text } = await app.call("GET", path);
    assert.deepEqual([status, headers.get("content-type")], [400, "text/html; charset=utf-8"]);
    assert.match(textOf(text), cause);
  }
});
