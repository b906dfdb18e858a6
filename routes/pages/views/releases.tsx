import type { JSX } from "preact";
import type { Release } from "../../../lib/reports/releases.ts";
import { countOf } from "../../../lib/util/text.ts";
import { Card } from "./controls.tsx";
import { dayLabel, shortCid } from "./labels.ts";

const SHOWN = 5;

function List({ releases }: { releases: Release[] }): JSX.Element {
  return (
    <ul class="rows">
      {releases.map(({ cid, firstViewed, lastViewed, pageviews }) => (
        <li key={cid}>
          <div>
            <a href={`/cid/${cid}`} title={cid}>{shortCid(cid)}</a>
            <small>{dayLabel(firstViewed)}{lastViewed !== firstViewed && ` – ${dayLabel(lastViewed)}`}</small>
          </div>
          <span>{countOf(pageviews, "view")}</span>
        </li>
      ))}
    </ul>
  );
}

/** All of a name's releases, whatever range the dashboard shows. */
export function Releases({ releases }: { releases: Release[] }): JSX.Element | null {
  if (releases.length === 0) return null;
  return (
    <Card title="All releases">
      <p>Each with the days of its first and last view through this name.</p>
      <List releases={releases.slice(0, SHOWN)} />
      {releases.length > SHOWN && (
        <details>
          <summary>{countOf(releases.length - SHOWN, "older release")}</summary>
          <List releases={releases.slice(SHOWN)} />
        </details>
      )}
    </Card>
  );
}
