// The names that groups and measures are given. None holds a filter's value, which could be a sensitive one.
import type { Group, Grouping, Measure, Show, StepColumn, Total } from "../../backend/generated";
import { unique } from "../../backend/names";
import { capitalized } from "../../design/words";
import { followed } from "../edits/names";
import { isNumber, isTime } from "../kinds";

export const TOTALS: Record<Total, string> = {
  count: "Count",
  distinct: "Distinct count",
  sum: "Sum",
  average: "Average",
  min: "Minimum",
  max: "Maximum",
  median: "Median",
  percentile: "Percentile",
  deviation: "Standard deviation",
  populationDeviation: "Population standard deviation",
  variance: "Variance",
  populationVariance: "Population variance",
  correlation: "Correlation",
};

const SHOWN: Record<Show, string> = {
  share: "Share of",
  running: "Running",
  change: "Change in",
  percentChange: "Percent change in",
};

/** A dot in an id would read as a join's. */
const headingOf = (id: string, columns: StepColumn[]) =>
  (columns.find((column) => column.id === id)?.heading ?? id).replaceAll(".", " ");

function measureName(measure: Measure, columns: StepColumn[]): string {
  const total =
    measure.total === "percentile"
      ? `percentile ${measure.percent ?? ""}`.replace(".", ",")
      : TOTALS[measure.total].toLowerCase();
  const of = [measure.column, measure.with].flatMap((id) => (id ? [headingOf(id, columns)] : [])).join(" and ");
  const words = [measure.show && SHOWN[measure.show], measure.only && "conditional", total, of && `of ${of}`];
  return capitalized(words.filter(Boolean).join(" "));
}

function groupName({ column, into }: Group, columns: StepColumn[]): string {
  const heading = headingOf(column, columns);
  return into?.kind === "period" ? capitalized(`${into.unit} of ${heading}`) : heading;
}

export function fitsTotal(total: Total, column: StepColumn): boolean {
  return ["count", "distinct", "min", "max"].includes(total) || isNumber(column);
}

/** `taken` is the names of the summary's other columns. */
export function editedMeasure(
  measure: Measure,
  change: Partial<Measure>,
  columns: StepColumn[],
  taken: string[],
): Measure {
  const merged = { ...measure, ...change };
  const edited = {
    ...merged,
    with: merged.total === "correlation" ? merged.with : null,
    percent: merged.total === "percentile" ? (merged.percent ?? 90) : null,
  };
  return {
    ...edited,
    name: followed(measure.name, measureName(measure, columns), measureName(edited, columns), taken),
  };
}

export function newMeasure(total: Total, change: Partial<Measure>, columns: StepColumn[], taken: string[]): Measure {
  const percent = total === "percentile" ? 90 : null;
  const measure = {
    name: "",
    total,
    column: null,
    with: null,
    percent,
    only: null,
    once: false,
    show: null,
    ...change,
  };
  return { ...measure, name: unique(measureName(measure, columns), taken) };
}

/** How a column is grouped unless the analyst says otherwise. A summary's own groups are ready as they are. */
export function usualGrouping(column: StepColumn): Grouping | null {
  if (column.role && column.role.kind !== "measure") return null;
  if (isTime(column)) return { kind: "period", unit: "month", markPartial: true };
  return column.kind === "number" ? { kind: "bins", width: null } : null;
}

export function editedGroup(group: Group, change: Partial<Group>, columns: StepColumn[], taken: string[]): Group {
  const edited = { ...group, ...change };
  return { ...edited, name: followed(group.name, groupName(group, columns), groupName(edited, columns), taken) };
}

export function newGroup(column: StepColumn, columns: StepColumn[], taken: string[]): Group {
  const group = { name: "", column: column.id, into: usualGrouping(column) };
  return { ...group, name: unique(groupName(group, columns), taken) };
}
