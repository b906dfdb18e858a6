import assert from "node:assert/strict";

export const mailSettings = (smtp) => ({ AUTH: "off", SMTP_URL: smtp.url, PUBLIC_URL: "http://stats.test" });

/** Adds an address to a site's snapshot, and confirms it by its link. */
export async function subscribe(app, smtp, { site, address }) {
  assert.equal(await app.status("POST", `/api/v1/sites/${site}/email/${address}`), 204);
  assert.equal(await app.status("POST", (await smtp.take(address)).link), 200);
}
