import type { Condition, Measure, Step } from "../backend/generated";
import { valueCount } from "./filter/checks";
import { isUnchosen } from "./kinds";

function lacksValue(condition: Condition): boolean {
  if ("of" in condition) return condition.of.length === 0 || condition.of.some(lacksValue);
  if (condition.kind === "formula") return condition.formula.trim() === "";
  if (condition.kind === "relative") return false;
  const count = valueCount(condition.test);
  return count === "many" ? condition.values.length === 0 : condition.values.filter(Boolean).length < count;
}

const lacksColumn = ({ total, column, only }: Measure) =>
  (total !== "count" && !column) || (only !== null && lacksValue(only));

/** It has an empty field, so its problem is shown as a prompt rather than as a fault. */
export function isUnfinished(step: Step): boolean {
  switch (step.kind) {
    case "data":
    case "append":
      return isUnchosen(step.source);
    case "join":
      return isUnchosen(step.source) || step.on.length === 0 || step.on.some(({ right }) => right === "");
    case "custom":
      return step.formula.trim() === "";
    case "filter":
      return lacksValue(step.condition);
    case "summarize":
      return step.by.length + step.measures.length === 0 || step.measures.some(lacksColumn);
    case "columns":
      return step.keep.length === 0;
    case "sort":
      return step.by.length === 0;
    case "limit":
      return false;
  }
}
