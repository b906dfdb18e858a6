// The rules of docs/questions.md, written as plainly as they can be, and random traffic and queries to try them on.
const GAP = 30 * 60_000;
const OF_VISIT = ["referrer", "trafficSource", "country", "entryPage", "exitPage"];
const OF_PAGE = ["pageView", "cid"];
const NONE = "(none)";
export const FIGURES = ["visitors", "visits", "pageviews", "events", "bounces", "seconds", "sum"];

const formats = new Map();
/** `2026-10-25T02:00:00+01:00` for any time in that hour. */
export function localHour(time, timeZone) {
  const options = { timeZone, dateStyle: "short", timeStyle: "short" };
  if (!formats.has(timeZone)) formats.set(timeZone, new Intl.DateTimeFormat("sv-SE", options));
  const local = formats.get(timeZone).format(time).replace(" ", "T");
  const offset = Math.round((Date.parse(`${local}Z`) - Math.floor(time / 60_000) * 60_000) / 60_000);
  const digits = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return `${local.slice(0, 13)}:00:00${offset < 0 ? "-" : "+"}${digits}`;
}

/** One day's hits as visits. An event whose visitor has no view is a visit with no `visitor`. */
export function visitsOf(date, hits, timeZone) {
  const visits = [];
  for (const [visitor, own] of Map.groupBy(hits, (hit) => hit.visitor)) {
    const sorted = own.toSorted((a, b) => a.time - b.time)
      .map((hit) => ({ ...hit, values: Object.fromEntries(hit.values), hour: localHour(hit.time, timeZone) }));
    const first = sorted.find((hit) => hit.isView);
    if (!first) {
      visits.push(...sorted.map((hit) => ({ date, hits: [hit], values: {} })));
      continue;
    }
    let view = first, visit;
    sorted.forEach((hit, at) => {
      const gap = at === 0 ? Infinity : hit.time - sorted[at - 1].time;
      if (!visit || hit.isView && hit !== first && gap > GAP) {
        const { values } = visit ? hit : first;
        visit = { date, visitor: date + visitor, hits: [], ms: 0, values: { ...values, entryPage: values.pageView } };
        visits.push(visit);
      } else if (gap <= GAP) visit.ms += gap;
      if (hit.isView) view = hit;
      for (const category of OF_PAGE) hit.values[category] = view.values[category];
      visit.values.exitPage = view.values.pageView;
      visit.hits.push(hit);
    });
  }
  return visits;
}

const valueOf = (category, visit, hit) => (OF_VISIT.includes(category) ? visit : hit).values[category] ?? NONE;

function passes([category, operator, wanted], visit, hit) {
  const value = valueOf(category, visit, hit);
  if (operator === "is" || operator === "not") return wanted.includes(value) === (operator === "is");
  return value !== NONE &&
    wanted.some((part) =>
      operator === "starts" ? value.startsWith(part) : value.toLowerCase().includes(part.toLowerCase())
    );
}

function keep(visits, filters) {
  const holds = (filter, visit, hit) =>
    filter[3] ? visit.hits.some((any) => passes(filter, visit, any)) : passes(filter, visit, hit);
  return visits
    .map((visit) => ({ ...visit, kept: visit.hits.filter((hit) => filters.every((f) => holds(f, visit, hit))) }))
    .filter(({ kept }) => kept.length > 0);
}

const total = (list, of) => list.reduce((sum, item) => sum + of(item), 0);

/** `begun` are those of `kept` that count as visits. */
function figuresOf(kept, sum, begun = kept) {
  const hits = kept.flatMap((visit) => visit.kept), real = begun.filter((visit) => visit.visitor);
  return {
    visitors: new Set(kept.map((visit) => visit.visitor).filter(Boolean)).size,
    visits: real.length,
    pageviews: total(hits, (hit) => +hit.isView),
    events: total(hits, (hit) => +!hit.isView),
    bounces: total(real, (visit) => +(visit.hits.length === 1)),
    seconds: total(real, (visit) => Math.round(visit.ms / 1000)),
    sum: sum ? total(hits, (hit) => Math.round(100 * Number(hit.values[sum])) || 0) / 100 : null,
  };
}

function periodOf(date, interval) {
  if (interval !== "week") return interval === "month" ? `${date.slice(0, 8)}01` : date;
  const day = new Date(date);
  while (day.getUTCDay() !== 1) day.setUTCDate(day.getUTCDate() - 1);
  return day.toISOString().slice(0, 10);
}

/** Every hour that touches the range, in order. */
function hoursIn({ startDate, endDate }, timeZone) {
  const hours = new Set();
  for (let time = Date.parse(startDate) - 15 * 3600_000; time < Date.parse(endDate) + 38 * 3600_000; time += GAP) {
    hours.add(localHour(time, timeZone));
  }
  return [...hours].filter((hour) => hour >= startDate && hour < `${endDate}~`);
}

function funnelOf(kept, steps) {
  const reached = steps.map(() => 0);
  for (const own of Map.groupBy(kept.filter((visit) => visit.visitor), (visit) => visit.visitor).values()) {
    let step = 0;
    for (const visit of own) {
      for (const hit of visit.hits) {
        const next = steps[step];
        if (next && passes(next, visit, hit) && (hit.isView || next[0] !== "pageView")) reached[step++]++;
      }
    }
  }
  return reached.map((visitors) => ({ visitors }));
}

const NULLS = Object.fromEntries(FIGURES.map((figure) => [figure, null]));
const plus = (figures, added) =>
  Object.fromEntries(FIGURES.map((name) => [name, name in added ? (figures[name] ?? 0) + added[name] : figures[name]]));

/** `days` are `{ date, hits, hasDetail }`, of a site whose `detail` is on. */
export function modelAnswer(days, query, timeZone) {
  const { startDate, endDate, filters = [], interval, breakdowns = [], limit = 10, sum, funnel } = query;
  const inRange = days.filter(({ date, hits }) => date >= startDate && date <= endDate && hits.length > 0);
  const whole = inRange.filter((day) => day.hasDetail), without = inRange.filter((day) => !day.hasDetail);
  const summed = filters.length === 0 ? without : [];
  const visits = whole.flatMap((day) => day.visits ??= visitsOf(day.date, day.hits, timeZone));
  const kept = keep(visits, filters);
  const hasDetail = whole.length > 0 || without.length === 0;
  const withSums = (figures, days) =>
    days.map(({ hits }) => hits.filter((hit) => hit.isView)).reduce(
      (sofar, views) => plus(sofar, { pageviews: views.length, visitors: new Set(views.map((v) => v.visitor)).size }),
      figures,
    );
  const totals = withSums(hasDetail ? figuresOf(kept, sum) : NULLS, summed);
  const zeros = Object.fromEntries(FIGURES.map((figure) => [figure, totals[figure] === null ? null : 0]));

  function point(start) {
    const isIn = ({ date }) => interval === "hour" ? start.startsWith(date) : periodOf(date, interval) === start;
    if (!inRange.some(isIn)) return zeros;
    if (interval !== "hour") {
      return withSums(whole.some(isIn) ? figuresOf(kept.filter(isIn), sum) : NULLS, summed.filter(isIn));
    }
    const inHour = kept.map((visit) => ({ ...visit, kept: visit.kept.filter(({ hour }) => hour === start) }));
    const begun = kept.filter((visit) => visit.kept[0].hour === start);
    return whole.some(isIn) ? figuresOf(inHour.filter((visit) => visit.kept.length > 0), sum, begun) : NULLS;
  }

  function rows(category) {
    const isBuiltIn = OF_VISIT.includes(category) || OF_PAGE.includes(category);
    const fromSums = category.endsWith("Page") ? [] : summed.flatMap(({ hits }) => hits)
      .filter((hit) => hit.isView || !isBuiltIn).map((hit) => Object.fromEntries(hit.values)[category] ?? NONE);
    const values = new Set([...fromSums, ...kept.flatMap((v) => v.kept.map((hit) => valueOf(category, v, hit)))]);
    if (!isBuiltIn) values.delete(NONE);
    return [...values].map((value) => {
      const figures = whole.length > 0 ? figuresOf(keep(kept, [...filters, [category, "is", [value]]]), sum) : NULLS;
      const count = fromSums.filter((other) => other === value).length;
      return { value, ...plus(figures, fromSums.length > 0 ? { [isBuiltIn ? "pageviews" : "events"]: count } : {}) };
    }).sort((a, b) =>
      b.visitors - a.visitors || b.pageviews - a.pageviews || b.events - a.events || (a.value < b.value ? -1 : 1)
    ).slice(0, limit);
  }

  const hours = interval ? hoursIn(query, timeZone) : [];
  const starts = interval === "hour" ? hours : [...new Set(hours.map((hour) => periodOf(hour.slice(0, 10), interval)))];
  return {
    totals,
    ...interval && { series: starts.map((start) => ({ start, ...point(start) })) },
    breakdowns: Object.fromEntries(breakdowns.map((category) => [category, rows(category)])),
    ...funnel && { funnel: hasDetail ? funnelOf(kept, funnel) : funnel.map(() => ({ visitors: null })) },
    daysWithoutDetail: without.length,
  };
}
