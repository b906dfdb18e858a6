export type SubjectKind = "cid" | "name" | "site";

/** These need no account: they exist from their first view on, and share one cap. */
export const PUBLIC_KINDS: readonly SubjectKind[] = ["cid", "name"];

/** What is counted: a CID or a name in its canonical form, or a site. */
export type Subject = `${SubjectKind}/${string}`;

export const cidSubject = (cid: string): Subject => `cid/${cid}`;
export const nameSubject = (name: string): Subject => `name/${name}`;
export const siteSubject = (id: string): Subject => `site/${id}`;

export const isSite = (subject: Subject): boolean => subject.startsWith("site/");

export function splitSubject(subject: Subject): [kind: SubjectKind, id: string] {
  const slash = subject.indexOf("/");
  return [subject.slice(0, slash) as SubjectKind, subject.slice(slash + 1)];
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
