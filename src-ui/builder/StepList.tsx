import { useState, type ReactNode } from "react";
import type { Step, StepOutline } from "../backend/generated";
import { Button } from "../design/Button";
import { fresh } from "./controls/fresh";
import { useKeys } from "./controls/useKeys";
import { moved } from "./edits/places";
import { withStep } from "./edits/renames";
import { ADDABLE, newStep, STEP_KINDS } from "./kinds";
import { useSetting } from "./setting";
import { StepCard } from "./StepCard";
import { isUnfinished } from "./unfinished";

type ListProps = {
  steps: Step[];
  outlines: StepOutline[] | undefined;
  isNested?: boolean;
  onChange: (steps: Step[]) => void;
};

/** Until the outline of an edit arrives, each step keeps its last one, wherever it has moved to. */
function useOutlines(keys: number[], outlines: StepOutline[] | undefined): (StepOutline | undefined)[] {
  const { isCurrent } = useSetting();
  const [last, setLast] = useState({ keys, outlines });
  if (!isCurrent) return keys.map((key) => last.outlines?.[last.keys.indexOf(key)]);
  if (last.keys !== keys || last.outlines !== outlines) setLast({ keys, outlines });
  return outlines ?? [];
}

export function StepList({ steps, outlines: latest, isNested, onChange }: ListProps): ReactNode {
  const keys = useKeys(steps);
  const outlines = useOutlines(keys, latest);
  const columnsAt = (at: number) => outlines.slice(0, at).findLast(Boolean)?.columns ?? [];
  const add = (at: number, kind: (typeof ADDABLE)[number]) =>
    onChange(steps.toSpliced(at, 0, fresh(newStep(kind, columnsAt(at)))));
  const hasData = steps[0] !== undefined && !isUnfinished(steps[0]);

  return (
    <div className="step-list">
      {steps.map((step, at) => (
        <StepCard
          key={keys[at]}
          step={step}
          outline={outlines[at]}
          before={steps.slice(0, at)}
          columns={columnsAt(at)}
          onChange={(edited) => onChange(withStep(steps, at, edited))}
          onAdd={(kind) => add(at + 1, kind)}
          onRemove={at > 0 ? () => onChange(steps.toSpliced(at, 1)) : undefined}
          onRaise={at > 1 ? () => onChange(moved(steps, at, at - 1)) : undefined}
          onLower={at > 0 && at < steps.length - 1 ? () => onChange(moved(steps, at, at + 1)) : undefined}
        />
      ))}
      {hasData && !isNested && (
        <div className="step-adder" role="group" aria-label="Add a step">
          {ADDABLE.map((kind) => (
            <Button key={kind} tone="quiet" icon={STEP_KINDS[kind].icon} onClick={() => add(steps.length, kind)}>
              {STEP_KINDS[kind].label}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
