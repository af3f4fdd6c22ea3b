import type { ReactNode } from "react";
import type { StepProps } from "../kinds";
import { Conditions } from "./Conditions";

export function FilterStep({ step, before, columns, isFresh, onChange }: StepProps<"filter">): ReactNode {
  return (
    <Conditions
      condition={step.condition}
      scope={{ before, columns }}
      startsOpen={isFresh}
      onChange={(condition) => onChange({ ...step, condition })}
    />
  );
}
