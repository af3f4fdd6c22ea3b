import type { ReactNode } from "react";
import { NameField } from "../controls/NameField";
import type { StepProps } from "../kinds";
import { FormulaField } from "./FormulaField";
import { FormulaHelp } from "./FormulaHelp";

export function CustomStep({ step, columns, isFresh, onChange }: StepProps<"custom">): ReactNode {
  return (
    <div className="clause">
      <NameField
        label="Name of the column"
        name={step.name}
        taken={columns.map(({ id }) => id)}
        onRename={(name) => onChange({ ...step, name })}
      />
      <span className="muted">=</span>
      <FormulaField
        label="Formula"
        placeholder="Such as price * quantity"
        text={step.formula}
        columns={columns}
        autoFocus={isFresh}
        onText={(formula) => onChange({ ...step, formula })}
      />
      <FormulaHelp />
    </div>
  );
}
