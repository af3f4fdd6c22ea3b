import { ArrowDown, ArrowUp, Plus, Rows3, Trash2 } from "lucide-react";
import { useRef, useState, type ComponentType, type ReactNode } from "react";
import type { Step } from "../backend/generated";
import { Boundary } from "../design/Boundary";
import { IconButton } from "../design/Button";
import { Menu } from "../design/Menu";
import { ColumnsStep } from "./columns/ColumnsStep";
import { useFresh } from "./controls/fresh";
import { CustomStep } from "./custom/CustomStep";
import { FilterStep } from "./filter/FilterStep";
import { JoinStep } from "./join/JoinStep";
import { ADDABLE, STEP_KINDS, type StepProps } from "./kinds";
import { LimitStep } from "./limit/LimitStep";
import { Preview } from "./preview/Preview";
import { SortStep } from "./sort/SortStep";
import { SourceStep } from "./source/SourceStep";
import { StepNotes } from "./StepNotes";
import { SummarizeStep } from "./summarize/SummarizeStep";
import { isUnfinished } from "./unfinished";

type CardProps = Omit<StepProps<Step["kind"]>, "isFresh"> & {
  onAdd: (kind: (typeof ADDABLE)[number]) => void;
  onRemove: (() => void) | undefined;
  onRaise: (() => void) | undefined;
  onLower: (() => void) | undefined;
};

const EDITORS: { [Kind in Step["kind"]]: ComponentType<StepProps<Kind>> } = {
  data: SourceStep<"data">,
  join: JoinStep,
  custom: CustomStep,
  filter: FilterStep,
  summarize: SummarizeStep,
  columns: ColumnsStep,
  sort: SortStep,
  limit: LimitStep,
  append: SourceStep<"append">,
};

export function StepCard({ onAdd, onRemove, onRaise, onLower, ...editing }: CardProps): ReactNode {
  const { step, outline, before } = editing;
  const card = useRef<HTMLDivElement>(null);
  const [showsPreview, setShowsPreview] = useState(false);
  const isFresh = useFresh(step);
  const { label, icon: Icon } = STEP_KINDS[step.kind];
  const Editor = EDITORS[step.kind] as ComponentType<StepProps<Step["kind"]>>;

  function remove(): void {
    (card.current?.previousElementSibling as HTMLElement | null)?.focus();
    onRemove?.();
  }

  return (
    <div
      ref={card}
      className="step"
      role="group"
      aria-label={`Step ${before.length + 1}: ${label}`}
      tabIndex={-1}
      data-broken={Boolean(outline?.problem) && !isUnfinished(step)}
    >
      <h3 className="step-kind row">
        <Icon />
        {label}
      </h3>
      <div className="step-body">
        <Boundary>
          <Editor {...editing} isFresh={isFresh} />
        </Boundary>
        {outline && <StepNotes outline={outline} isUnfinished={isUnfinished(step)} />}
      </div>
      <div className="step-actions">
        <IconButton
          icon={Rows3}
          label="Preview"
          aria-pressed={showsPreview}
          onClick={() => setShowsPreview(!showsPreview)}
        />
        <Menu
          label="Add a step below"
          icon={Plus}
          sections={[ADDABLE.map((kind) => ({ ...STEP_KINDS[kind], run: () => onAdd(kind) }))]}
        />
        {onRemove && (
          <Menu
            label="Move or remove this step"
            sections={[
              [
                { label: "Move up", icon: ArrowUp, run: onRaise },
                { label: "Move down", icon: ArrowDown, run: onLower },
              ],
              [{ label: "Remove this step", icon: Trash2, run: remove }],
            ]}
          />
        )}
      </div>
      {showsPreview && outline && <Preview outline={outline} />}
    </div>
  );
}
