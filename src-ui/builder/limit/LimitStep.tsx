import type { ReactNode } from "react";
import { NumberField } from "../controls/NumberField";
import type { StepProps } from "../kinds";

export function LimitStep({ step, isFresh, onChange }: StepProps<"limit">): ReactNode {
  return (
    <div className="clause">
      <NumberField
        label="Rows to keep"
        value={step.rows}
        autoFocus={isFresh}
        onChange={(rows) => onChange({ ...step, rows })}
      />
      <span className="muted">rows, after skipping</span>
      <NumberField label="Rows to skip" value={step.skip} onChange={(skip) => onChange({ ...step, skip })} />
    </div>
  );
}
