// What the tests of the embeds share, to run in both browsers.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../support/process.ts";
import { launch } from "./browser.ts";
import { launchFirefox } from "./firefox.ts";

export const ENGINES = Object.entries({ Chromium: launch, Firefox: launchFirefox });

/** Waits for `read` to give what is expected, and then for any hit that should not come. */
export async function settles(read, expected, quiet = 300) {
  const check = async () => (assert.deepEqual(await read(), expected), true);
  await until("the hits", check, 20).catch(check);
  await sleep(quiet);
  await check();
}

/** Longer than the tracker holds a view back. */
export const TRACKER_QUIET = 1000;

/** Opens `url` as a reader does, by a link on `from`, which has to be a page. */
export async function arrive(page, from, url) {
  await page.goto(from);
  await Promise.all([page.waitForNavigation(), page.evaluate(`setTimeout(() => location.href = "${url}"), 0`)]);
}
