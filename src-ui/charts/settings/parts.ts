import type { ChartKind, FigureColumn } from "../../backend/generated";
import { isNumeric, isTemporal } from "../columns";

/** What each kind calls its parts. It lacks those that are left out. */
type Parts = {
  by?: string;
  manyBy?: true;
  series?: string;
  needsSeries?: true;
  values?: string;
  manyValues?: true;
  stacks?: true;
};

const ON_AXES: Parts = { by: "X axis", series: "Series", values: "Values", manyValues: true };

export const PARTS: Record<ChartKind, Parts> = {
  bar: { ...ON_AXES, stacks: true },
  line: ON_AXES,
  area: { ...ON_AXES, stacks: true },
  scatter: { by: "X axis", series: "Series", values: "Y axis" },
  histogram: { by: "Bins of", values: "Height" },
  pie: { by: "Slices", values: "Size" },
  heatMap: { by: "X axis", series: "Y axis", needsSeries: true, values: "Colour" },
  number: { values: "Value" },
  pivot: { by: "Rows", manyBy: true, series: "Columns", values: "Values", manyValues: true },
  table: {},
};

export function canGoBy(kind: ChartKind, column: FigureColumn): boolean {
  if (kind === "scatter") return isNumeric(column) || isTemporal(column);
  return kind !== "histogram" || isNumeric(column);
}
