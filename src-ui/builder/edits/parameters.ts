import type { Condition, Step } from "../../backend/generated";

function inCondition(condition: Condition | null): string[] {
  if (condition && "of" in condition) return condition.of.flatMap(inCondition);
  if (condition?.kind !== "test") return [];
  return condition.values.flatMap((value) =>
    typeof value === "object" && "parameter" in value ? [value.parameter] : [],
  );
}

/** Those that conditions name. They need inputs even while the steps give no SQL. */
export function parametersOf(steps: Step[]): string[] {
  return steps.flatMap((step) => {
    if (step.kind === "filter") return inCondition(step.condition);
    if (step.kind === "summarize") return step.measures.flatMap(({ only }) => inCondition(only));
    return "source" in step && step.source.kind === "steps" ? parametersOf(step.source.steps) : [];
  });
}

export const parameterName = (text: string): string => text.replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
