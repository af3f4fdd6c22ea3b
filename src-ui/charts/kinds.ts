import type { ChartKind } from "../backend/generated";

export const KIND_NAMES: Record<ChartKind, string> = {
  bar: "Bar",
  line: "Line",
  area: "Area",
  scatter: "Scatter",
  histogram: "Histogram",
  pie: "Pie",
  heatMap: "Heat map",
  number: "Number",
  pivot: "Pivot table",
  table: "Table",
};
