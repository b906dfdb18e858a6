// A small site whose every figure can be counted by hand.
import assert from "node:assert/strict";
import { NOON } from "./app.ts";
import { CHROME, IPHONE, times } from "./samples.ts";

const MINUTE = 60_000, DAY = 86_400_000;

/** The day that was `age` days before that of the tests' clock. */
export const dayAgo = (age) => new Date(Date.parse(NOON) - age * DAY).toISOString().slice(0, 10);

export const BUYING = {
  name: "Buying",
  steps: [["pageView", "is", ["/"]], ["pageView", "is", ["/pricing"]], ["event", "is", ["signup"]]],
};

/**
 * `count` visitors at `time`. The odd ones come from Hacker News on a phone in Germany, and the others from the United
 * States, every second of them through Google. Two of three go on to /pricing, and one of three signs up.
 */
export async function visit(app, site, time, count) {
  const start = Date.parse(time);
  const all = (minute, bodyOf) => {
    app.clock.set(new Date(start + minute * MINUTE).toISOString());
    return Promise.all(times(count, async (index) => {
      const from = `${index % 2 ? "85.214.132" : "8.8.8"}.${index + 1}`, body = bodyOf(index);
      const headers = { "user-agent": index % 2 ? IPHONE : CHROME };
      if (body) assert.equal(await app.hit(site, body, { from, headers }), 204);
    }));
  };
  const referrers = ["https://www.google.com/", "https://news.ycombinator.com/", "", "https://news.ycombinator.com/"];
  await all(0, (index) => ({ pageView: "/", referrer: referrers[index % 4] }));
  await all(1, (index) => index % 3 !== 2 && { pageView: "/pricing" });
  await all(2, (index) => index % 3 === 0 && { event: "signup", plan: index % 2 ? "pro" : "free", amount: 10 + index });
  app.clock.set(NOON);
}

/** Ada's site, with 4 visitors nine days ago, 6 three days ago and 10 this morning. */
export async function openShop(app, fields = {}) {
  const ada = await app.account("ada@example.org");
  const id = await app.createSite({ name: "Tea Shop", ...fields }, ada.key);
  for (const [age, count] of [[9, 4], [3, 6], [0, 10]]) await visit(app, id, `${dayAgo(age)}T10:00:00Z`, count);
  return {
    id,
    ada,
    path: `/sites/${id}`,
    async change(body) {
      assert.equal(await app.status("PATCH", `/api/v1/sites/${id}`, { ...ada.key, body }), 200);
    },
    query: async (body) => (await app.call("POST", `/api/v1/sites/${id}/query`, { ...ada.key, body })).json,
    share: async (options = ada.key) =>
      (await app.call("POST", `/api/v1/sites/${id}/shares`, { ...options, body: { name: "board" } })).json,
  };
}
