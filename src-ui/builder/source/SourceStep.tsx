import type { ReactNode } from "react";
import type { StepSource } from "../../backend/generated";
import type { StepProps } from "../kinds";
import { SourceBody } from "./SourceBody";
import { SourcePicker } from "./SourcePicker";

export function SourceStep<Kind extends "data" | "append">(props: StepProps<Kind>): ReactNode {
  const { step, outline, isFresh, onChange } = props;
  const { source } = step as { source: StepSource };
  const setSource = (source: StepSource) => onChange({ ...step, source });
  return (
    <>
      <div className="clause">
        <SourcePicker source={source} startsOpen={isFresh} onChoose={setSource} />
      </div>
      <SourceBody source={source} outline={outline} onChange={setSource} />
    </>
  );
}
