// Changes to a chart. Each takes a chart and returns one.
import type { Chart, ColumnStyle } from "../../backend/generated";

export const NO_STYLE: ColumnStyle = {
  label: null,
  format: null,
  currency: null,
  decimals: null,
  total: false,
  hidden: false,
};

export const styleOf = (chart: Chart, name: string): ColumnStyle | undefined =>
  Object.hasOwn(chart.columns, name) ? chart.columns[name] : undefined;

export const withStyle = (chart: Chart, name: string, style: ColumnStyle): Chart => ({
  ...chart,
  columns: { ...chart.columns, [name]: style },
});

/** A column has one part. Choosing the series as the axis swaps the two. */
export function withBy(chart: Chart, by: string[]): Chart {
  const isTaken = chart.series !== null && by.includes(chart.series);
  const series = isTaken ? (chart.by.find((name) => !by.includes(name)) ?? null) : chart.series;
  return { ...chart, by, series, values: chart.values.filter((name) => !by.includes(name)) };
}

export function withSeries(chart: Chart, series: string | null): Chart {
  const by = chart.by.flatMap((name) => (name === series ? (chart.series ?? []) : name));
  return { ...chart, by, series, values: chart.values.filter((name) => name !== series) };
}

/** A heading that has gone is taken to be the new one in its place, where the result has kept its width. */
export function withHeadings(chart: Chart, before: string[], after: string[]): Chart {
  if (before.length !== after.length) return chart;
  const follow = (name: string) => {
    const now = after[before.indexOf(name)];
    return now === undefined || after.includes(name) || before.includes(now) ? name : now;
  };
  return {
    ...chart,
    by: chart.by.map(follow),
    series: chart.series && follow(chart.series),
    values: chart.values.map(follow),
    columns: Object.fromEntries(Object.entries(chart.columns).map(([name, style]) => [follow(name), style])),
  };
}
