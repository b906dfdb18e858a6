import assert from "node:assert/strict";

export const mailSettings = (smtp) => ({ AUTH: "off", SMTP_URL: smtp.url, PUBLIC_URL: "http://stats.test" });

/** Adds an address to a site's snapshots with the credentials `as`, and confirms it by its link with `choices`. */
export async function subscribe(app, smtp, { site, address, as, ...choices }) {
  assert.equal(await app.status("POST", `/api/v1/sites/${site}/email/${address}`, as), 204);
  assert.equal(await app.status("POST", (await smtp.take(address)).link, { form: choices }), 200);
}
