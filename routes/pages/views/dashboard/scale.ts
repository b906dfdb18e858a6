// The geometry of a chart. Places are percentages of its width and height, so that it fits any screen unscripted.

/** Steps that read well as minutes and hours. */
const SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const MOST_STEPS = 5;

export interface Scale {
  ticks: number[];
  /** From the top. */
  y(value: number): number;
}

const rounded = (percent: number): number => Math.round(percent * 100) / 100;

/** It includes 0, and ends at round numbers. */
export function scaleOf(values: readonly (number | null)[], { isSeconds = false } = {}): Scale {
  const known = values.filter((value) => value !== null);
  const least = Math.min(0, ...known), most = Math.max(0, ...known);
  const rough = Math.max(known.every(Number.isInteger) ? 1 : 0, (most - least) / MOST_STEPS);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [...isSeconds ? SECONDS : [], ...[1, 2, 5, 10].map((n) => n * power)].find((step) => step >= rough)!;
  const first = Math.floor(least / step), last = Math.max(first + 2, Math.ceil(most / step));
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, index) => +((first + index) * step).toPrecision(12)),
    y: (value) => rounded(100 * (last - value / step) / (last - first)),
  };
}

/** Where the point at `index` of `count` is, from the left. */
export const xOf = (index: number, count: number): number => count < 2 ? 50 : rounded(100 * index / (count - 1));

export interface Paths {
  solid: string;
  /** The stretches to and from unfinished points. */
  dashed: string;
  /** Points that have no neighbour to draw a line to. */
  dots: string;
  area: string;
}

/** The SVG paths of a line, which breaks where it has no value. */
export function pathsOf(
  values: readonly (number | null)[],
  { y }: Scale,
  isUnfinished: (index: number) => boolean,
): Paths {
  const paths = { solid: "", dashed: "", dots: "", area: "" };
  const has = (index: number): boolean => typeof values[index] === "number";
  const at = (index: number, value = values[index]!): string => `${xOf(index, values.length)} ${y(value)}`;
  let pen: "solid" | "dashed" | undefined;
  values.forEach((_, index) => {
    if (!has(index)) return pen = undefined;
    paths.area += `${has(index - 1) ? "" : `M${at(index, 0)}`}L${at(index)}${
      has(index + 1) ? "" : `L${at(index, 0)}Z`
    }`;
    if (!has(index - 1)) return paths.dots += has(index + 1) ? "" : `M${at(index)}h0`;
    const next = isUnfinished(index) || isUnfinished(index - 1) ? "dashed" : "solid";
    paths[next] += `${next === pen ? "" : `M${at(index - 1)}`}L${at(index)}`;
    pen = next;
  });
  return paths;
}
