/// <reference lib="dom" />
import type { Chart as ChartClass, ChartDataset } from "chart.js";

/** Set by /assets/chart.js. */
declare const Chart: typeof ChartClass;

/** Past this many days, a dot for each would blur the line. */
const MAX_DOTS = 31;

const shorten = (label: string): string => label.length > 32 ? `${label.slice(0, 31)}…` : label;

/** `day` is as in "5 Jan 2026". A long range is marked at the first of its months alone. */
function tickLabel(day: string, count: number): string | undefined {
  if (count <= 200) return day.replace(/ \d+$/, "");
  return day.startsWith("1 ") ? day.slice(2) : undefined;
}

function draw(root: HTMLElement, canvas: HTMLCanvasElement): ChartClass {
  const style = getComputedStyle(root);
  const color = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const texts = (selector: string): string[] =>
    [...root.querySelectorAll(selector)].map((cell) => cell.textContent ?? "");
  const days = texts("tbody th");
  const isTraffic = root.dataset.chart === "traffic";
  const type = days.length === 1 ? "bar" : "line";

  const datasets = texts("thead th").slice(1).map((label, index): ChartDataset<"bar" | "line"> => {
    const own = color(`line${index}`);
    return {
      label: shorten(label),
      data: texts(`tbody td:nth-child(${index + 2})`).map((text) => Number(text.replace(/,/g, ""))),
      borderColor: own,
      backgroundColor: type === "line" ? `${own}1c` : own,
      pointBackgroundColor: own,
      borderWidth: days.length > 100 ? 1.25 : 2,
      pointRadius: ({ raw }) => isTraffic && days.length <= MAX_DOTS && raw !== 0 ? 2 : 0,
      fill: isTraffic && index === 0,
      cubicInterpolationMode: "monotone",
      maxBarThickness: 96,
      hidden: root.querySelectorAll(".legend button")[index]?.getAttribute("aria-pressed") === "false",
    };
  });

  Chart.defaults.color = color("muted");
  Chart.defaults.font.family = style.fontFamily;
  return new Chart(canvas, {
    type,
    data: { labels: days, datasets },
    options: {
      locale: "en-US",
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: false }, tooltip: { usePointStyle: true, boxPadding: 4, padding: 10 } },
      scales: {
        x: {
          grid: { display: false },
          border: { color: color("rule") },
          ticks: {
            maxRotation: 0,

            autoSkipPadding: 40,
            callback: (index) => tickLabel(days[Number(index)] ?? "", days.length),
          },
        },
        y: {
          beginAtZero: true,
          suggestedMax: 4,
          grid: { color: color("rule") },
          border: { display: false },
          ticks: { precision: 0, maxTicksLimit: 6 },
        },
      },
    },
  });
}

/** Draws the table inside `root`, and lets its legend's buttons turn lines off and on. */
export function showChart(root: HTMLElement): void {
  const canvas = root.querySelector("canvas") as HTMLCanvasElement;
  let chart = draw(root, canvas);
  const redraw = (): void => {
    chart.destroy();
    chart = draw(root, canvas);
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  for (const button of root.querySelectorAll(".legend button")) {
    button.addEventListener("click", () => {
      button.setAttribute("aria-pressed", `${button.getAttribute("aria-pressed") === "false"}`);
      redraw();
    });
  }
}
