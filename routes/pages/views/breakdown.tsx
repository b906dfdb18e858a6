import type { JSX } from "preact";
import { NONE, OTHER } from "../../../lib/categories.ts";
import type { Row } from "../../../lib/query/tally.ts";
import { formatCount } from "../../../lib/util/text.ts";
import { categoryTitle, valueLabel } from "./labels.ts";

interface Props {
  category: string;
  rows: Row[];
  link: { href: string; text: string };
}

/** A ranked list. The bars are SVG, since the content policy allows no inline style. */
export function Breakdown({ category, rows, link }: Props): JSX.Element {
  const title = categoryTitle(category);
  const total = rows.reduce((sum, { count }) => sum + count, 0);
  const most = Math.max(...rows.map(({ count }) => count));
  return (
    <section class="card breakdown" data-category={category}>
      <header>
        <h2>
          <bdi>{title}</bdi>
        </h2>
        <a href={link.href} aria-label={`${link.text}: ${title}`}>{link.text}</a>
      </header>
      <ol>
        {rows.map(({ value, count }) => (
          <li key={value} class={value === NONE || value === OTHER ? "rest" : undefined}>
            <span class="value" title={value}>
              <svg aria-hidden="true">
                <rect width={`${(100 * count / most).toFixed(1)}%`} height="100%" rx="4" />
              </svg>
              <bdi>{valueLabel(category, value)}</bdi>
            </span>
            <span class="count">{formatCount(count)}</span>
            <span class="share">{count / total < 0.005 ? "<1" : Math.round(100 * count / total)}%</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
