// Using the pages as a person does. Each step also checks that the page it leads to is usable.
import { assertUsable } from "./browser.ts";

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const copyable = (page, label) => page.getByRole("group", { name: label }).textContent();
export const heading = (page) => page.locator("h1").textContent();

/** Fills in the form of a button by its labels, and gives the button. */
export async function fill(page, name, fields = {}) {
  const form = page.locator("form").filter({ has: button(page, name) });
  for (const [label, value] of Object.entries(fields)) await form.getByLabel(label, { exact: true }).fill(value);
  return button(page, name);
}

/** Waits for the page that `act` leads to. A one-time link's first page leads on by itself. */
export async function arrive(page, act) {
  const loaded = page.waitForEvent("load");
  await act();
  await loaded;
  await page.locator("main:not(:has([data-open-link])) h1").waitFor();
  await assertUsable(page);
}

export async function submit(page, name, fields) {
  const pressed = await fill(page, name, fields);
  await arrive(page, () => pressed.click());
}

export const follow = (page, name) => arrive(page, () => page.getByRole("link", { name, exact: true }).click());

/** Gives the status. */
export async function open(page, url) {
  let response;
  await arrive(page, async () => response = await page.goto(url, { waitUntil: "commit" }));
  return response.status();
}
