import { addressOf, times } from "./samples.ts";

export const FIRST_DAY = "2026-12-15";

/** Gives a site `days` days of views and events, from the clock's day on, and leaves the clock on the day after. */
export async function sendDays(app, site, days) {
  for (let day = 0; day < days; day++) {
    await Promise.all(
      times(3 + day, (index) =>
        app.hit(site, { pageView: `/論文/${index % 3}`, referrer: `https://r${day}.com/` }, {
          from: addressOf(index >> 1),
        })),
    );
    await app.hit(site, { event: "signup" });
    app.clock.advance(86_400_000);
  }
}

/** All that the API says of a site's counts. */
export function answersOf(app, site) {
  return Promise.all(
    [`report?startDate=${FIRST_DAY}&limit=100`, `stats?startDate=${FIRST_DAY}`, "badge.svg"].map((path) =>
      app.read(`/api/v1/sites/${site}/${path}`)
    ),
  );
}

/** A hit as the collector hands it to the store, on the clock's day in UTC. */
export function hitOf(app, subject, fields = {}) {
  const time = app.clock();
  const day = new Date(time).toISOString().slice(0, 10);
  const when = { day, dayEnds: Date.parse(day) + 86_400_000, timeZone: "UTC", time };
  return {
    subject,
    ...when,
    visitor: "0".repeat(16),
    isView: true,
    values: [],
    rates: [],
    senderId: () => 1,
    ...fields,
  };
}

/** One view of each page, straight into the store: far quicker than as many requests. */
export async function countViews(app, site, pages) {
  await Promise.all(
    pages.map((page) => app.service.store.writer.count(hitOf(app, `site/${site}`, { values: [["pageView", page]] }))),
  );
}
