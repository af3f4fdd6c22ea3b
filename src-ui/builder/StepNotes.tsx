import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { StepOutline } from "../backend/generated";
import { LEVELS } from "../sensitivity/levels";

export function StepNotes({ outline, isUnfinished }: { outline: StepOutline; isUnfinished: boolean }): ReactNode {
  const { problem, warnings, reveals } = outline;
  return (
    <div className="step-notes" role="status">
      {problem && isUnfinished && <p className="muted">{problem}</p>}
      {problem && !isUnfinished && (
        <p className="step-problem">
          <CircleAlert role="img" aria-label="Problem" />
          {problem}
        </p>
      )}
      {warnings.map((warning) => (
        <p key={warning} className="step-warning">
          <TriangleAlert role="img" aria-label="Warning" />
          {warning}
        </p>
      ))}
      {reveals.map((what) => (
        <p key={what} className="step-reveals">
          <LEVELS.high.icon role="img" aria-label="Reveals" />
          {what}
        </p>
      ))}
    </div>
  );
}
