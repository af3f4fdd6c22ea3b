// A card's query as its report asks it, to be drilled or charted outside the report.
import type { Condition, Query, Report, Step } from "../../backend/generated";
import { slotsOf } from "../parameters/missing";

export type Asked = { query: Query; parameters: Record<string, string> };

/** Null keeps every row, as a test does in a report where its parameter has no value. */
function pruned(condition: Condition, unset: string[]): Condition | null {
  if (condition.kind === "test") {
    const isUnset = condition.values.some(
      (value) => typeof value === "object" && "parameter" in value && unset.includes(value.parameter),
    );
    return isUnset ? null : condition;
  }
  if (condition.kind !== "all" && condition.kind !== "any") return condition;
  const of = condition.of.flatMap((member) => pruned(member, unset) ?? []);
  if (of.length === condition.of.length) return { ...condition, of };
  return condition.kind === "any" || of.length === 0 ? null : { ...condition, of };
}

export function askedBy(report: Report, { query, parameters: own }: Asked, bound: Asked["parameters"]): Asked {
  const unset = report.parameters.flatMap(slotsOf).filter((slot) => !Object.hasOwn(bound, slot));
  const parameters = Object.fromEntries(Object.entries({ ...own, ...bound }).filter(([name]) => !unset.includes(name)));
  if (query.kind !== "steps") return { query, parameters };
  const steps = query.question.steps.flatMap((step): Step[] => {
    if (step.kind !== "filter") return [step];
    const condition = pruned(step.condition, unset);
    return condition ? [{ ...step, condition }] : [];
  });
  return { query: { kind: "steps", question: { steps, timeZone: report.timeZone } }, parameters };
}
