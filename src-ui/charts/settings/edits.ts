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

export const toggled = (names: string[], name: string, isOn: boolean): string[] =>
  isOn ? [...names, name] : names.filter((other) => other !== name);
