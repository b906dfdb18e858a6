import type { JSX } from "preact";
import type { Day } from "../../../lib/util/calendar.ts";
import { formatCount } from "../../../lib/util/text.ts";
import { dayLabel } from "./labels.ts";

export interface ChartProps {
  title: string;
  days: Day[];
  lines: [label: string, counts: number[]][];
  /** Whether the lines are a breakdown's values, which need a legend, rather than views and visitors. */
  isBreakdown: boolean;
}

/** The table is the data: the script draws the chart from it, and it serves those who see no chart. */
export function Chart({ title, days, lines, isBreakdown }: ChartProps): JSX.Element {
  return (
    <div data-chart={isBreakdown ? "breakdown" : "traffic"}>
      <div class="plot">
        <canvas role="img" aria-label={`${title}. The table below has the same numbers.`} />
      </div>
      {isBreakdown && (
        <ul class="legend">
          {lines.map(([label], index) => (
            <li key={index}>
              <button type="button" aria-pressed="true" class={`line${index}`} title={label}>
                <bdi>{label}</bdi>
              </button>
            </li>
          ))}
        </ul>
      )}
      <details>
        <summary>Day by day</summary>
        <div class="scroll" tabindex={0} role="group" aria-label={title}>
          <table>
            <thead>
              <tr>
                <th scope="col">Day</th>
                {lines.map(([label], index) => (
                  <th key={index} scope="col">
                    <bdi>{label}</bdi>
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {days.map((day, place) => (
                <tr key={day}>
                  <th scope="row">{dayLabel(day)}</th>
                  {lines.map(([, counts], index) => <td key={index}>{formatCount(counts[place] ?? 0)}</td>)}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </details>
      <script defer src="/assets/chart.js" />
    </div>
  );
}
