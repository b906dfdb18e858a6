/** What is counted: a CID in its canonical form, or a site. */
export type Subject = `cid/${string}` | `site/${string}`;

export const cidSubject = (cid: string): Subject => `cid/${cid}`;
export const siteSubject = (id: string): Subject => `site/${id}`;
export const isCid = (subject: Subject): boolean => subject.startsWith("cid/");

export function splitSubject(subject: Subject): [kind: "cid" | "site", id: string] {
  return isCid(subject) ? ["cid", subject.slice(4)] : ["site", subject.slice(5)];
}

export interface Totals {
  pageviews: number;
  uniqueVisitors: number;
}

export function sumTotals(all: Iterable<Totals>): Totals {
  const sum = { pageviews: 0, uniqueVisitors: 0 };
  for (const { pageviews, uniqueVisitors } of all) {
    sum.pageviews += pageviews;
    sum.uniqueVisitors += uniqueVisitors;
  }
  return sum;
}
