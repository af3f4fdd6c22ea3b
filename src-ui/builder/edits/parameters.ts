import type { Condition, Step, StepColumn, StepOutline } from "../../backend/generated";

/** `column` is the one that it is compared with, where that is known. */
type Use = { name: string; column: StepColumn | undefined };

function inCondition(condition: Condition | null, columns: StepColumn[]): Use[] {
  if (condition && "of" in condition) return condition.of.flatMap((member) => inCondition(member, columns));
  if (condition?.kind !== "test") return [];
  const column = columns.find(({ id }) => id === condition.column);
  return condition.values.flatMap((value) =>
    typeof value === "object" && "parameter" in value ? [{ name: value.parameter, column }] : [],
  );
}

/** Those that conditions name. They need inputs even while the steps give no SQL. */
export function parametersOf(steps: Step[], outlines: StepOutline[] = []): Use[] {
  return steps.flatMap((step, at) => {
    const columns = outlines[at - 1]?.columns ?? [];
    if (step.kind === "filter") return inCondition(step.condition, columns);
    if (step.kind === "summarize") return step.measures.flatMap(({ only }) => inCondition(only, columns));
    if (!("source" in step) || step.source.kind !== "steps") return [];
    return parametersOf(step.source.steps, outlines[at]?.sourceSteps);
  });
}

export const parameterName = (text: string): string => text.replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
