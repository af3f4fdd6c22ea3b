import type { ReactNode } from "react";
import type { StepOutline, StepSource } from "../../backend/generated";
import { FormulaField } from "../custom/FormulaField";
import { StepList } from "../StepList";

type BodyProps = { source: StepSource; outline: StepOutline | undefined; onChange: (source: StepSource) => void };

/** The steps or the SQL of a source that is written in place. */
export function SourceBody({ source, outline, onChange }: BodyProps): ReactNode {
  if (source.kind === "sql") {
    return (
      <div className="clause">
        <FormulaField label="SQL of the source" text={source.sql} onText={(sql) => onChange({ ...source, sql })} />
      </div>
    );
  }
  if (source.kind !== "steps") return null;
  return (
    <StepList
      isNested
      steps={source.steps}
      outlines={outline?.sourceSteps}
      onChange={(steps) => onChange({ ...source, steps })}
    />
  );
}
