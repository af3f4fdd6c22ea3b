// Which tests fit a column, and what becomes of a condition's values when its column or its test changes.
import type { Condition, Operand, StepColumn, Test } from "../../backend/generated";
import { isNumber, isTime } from "../kinds";

export type ColumnTest = Extract<Condition, { kind: "test" }>;
export type Relative = Extract<Condition, { kind: "relative" }>;
export type OnColumn = ColumnTest | Relative;
export type Check = Test | "relative";

const LABELS: Record<Check, string> = {
  is: "is",
  isNot: "is not",
  differs: "has a value other than",
  contains: "contains",
  lacks: "does not contain",
  starts: "starts with",
  ends: "ends with",
  less: "is less than",
  atMost: "is at most",
  greater: "is greater than",
  atLeast: "is at least",
  between: "is between",
  relative: "is in",
  empty: "is empty",
  notEmpty: "is not empty",
  missing: "has no value",
  present: "has a value",
};

const TIME_LABELS = {
  ...LABELS,
  less: "is before",
  atMost: "is on or before",
  greater: "is after",
  atLeast: "is on or after",
};

export const labelsFor = (column: StepColumn | undefined): Record<Check, string> =>
  column && isTime(column) ? TIME_LABELS : LABELS;

const ORDERED: Check[] = ["greater", "atLeast", "less", "atMost"];

/** The first is the one that a new condition takes. */
export function checksFor(column: StepColumn | undefined): Check[] {
  if (!column) return Object.keys(LABELS) as Check[];
  if (isTime(column)) return ["between", "relative", "is", "isNot", ...ORDERED, "empty", "notEmpty"];
  if (isNumber(column)) return ["is", "isNot", ...ORDERED, "between", "empty", "notEmpty"];
  if (column.kind === "text") return ["is", "isNot", "contains", "lacks", "starts", "ends", "empty", "notEmpty"];
  if (column.kind === "boolean") return ["is", "isNot", "empty", "notEmpty"];
  return ["is", "isNot", ...ORDERED, "between", "empty", "notEmpty"];
}

export const checkOf = (condition: OnColumn): Check => (condition.kind === "relative" ? "relative" : condition.test);

export function valueCount(test: Test): 0 | 1 | 2 | "many" {
  if (["is", "isNot", "differs"].includes(test)) return "many";
  if (["empty", "notEmpty", "missing", "present"].includes(test)) return 0;
  return test === "between" ? 2 : 1;
}

/** The name of the date range parameter that these values are the two ends of. */
export function rangeOf([from, to, ...rest]: Operand[]): string | null {
  if (typeof from !== "object" || typeof to !== "object" || rest.length > 0) return null;
  if (!("parameter" in from) || !("parameter" in to) || !from.parameter.endsWith("_from")) return null;
  const name = from.parameter.slice(0, -"_from".length);
  return to.parameter === `${name}_to` ? name : null;
}

export const rangeEnds = (name: string): Operand[] => [{ parameter: `${name}_from` }, { parameter: `${name}_to` }];

export function withCheck(condition: OnColumn, check: Check): OnColumn {
  const { column } = condition;
  if (check === "relative") return { kind: "relative", column, unit: "month", from: -3, to: -1 };
  const given = condition.kind === "test" ? condition.values.filter((value) => value !== "") : [];
  const count = valueCount(check);
  return { kind: "test", column, test: check, values: count === "many" ? given : given.slice(0, count) };
}

export function conditionOn(column: StepColumn): OnColumn {
  const values = column.kind === "boolean" ? ["true"] : [];
  return withCheck({ kind: "test", column: column.id, test: "is", values }, checksFor(column)[0]!);
}

/** The rest is kept if it still fits, and when the old column is gone, since that is how a broken filter is mended. */
export function withColumn(condition: OnColumn, old: StepColumn | undefined, column: StepColumn): OnColumn {
  const isAlike = !old || old.kind === column.kind || [isNumber, isTime].some((is) => is(old) && is(column));
  return isAlike ? { ...condition, column: column.id } : conditionOn(column);
}

/** Values that are still to be typed are left off the end, so that the condition reads as unfinished. */
export function withValue(values: Operand[], at: number, value: Operand): Operand[] {
  const filled = Array.from({ length: Math.max(values.length, at + 1) }, (_, place) => values[place] ?? "").with(
    at,
    value,
  );
  return filled.slice(0, filled.findLastIndex((value) => value !== "") + 1);
}
