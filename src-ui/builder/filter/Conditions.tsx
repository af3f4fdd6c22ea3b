import { Brackets, SquareFunction } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import type { Condition, Step, StepColumn } from "../../backend/generated";
import type { Choice } from "../../design/SearchList";
import { AddPicker, columnChoices } from "../controls/ColumnPicker";
import { fresh, useFresh } from "../controls/fresh";
import { RemoveButton } from "../controls/RemoveButton";
import { Select } from "../controls/Select";
import { useKeys } from "../controls/useKeys";
import { FormulaField } from "../custom/FormulaField";
import { conditionOn } from "./checks";
import { ColumnCondition } from "./ColumnCondition";

/** The rows that a condition is about. */
export type Scope = { before: Step[]; columns: StepColumn[] };

type ConditionsProps = {
  condition: Condition;
  scope: Scope;
  startsOpen?: boolean;
  onChange: (condition: Condition) => void;
  /** Given for a group within another. */
  onRemove?: () => void;
};

/** A group of conditions. A lone condition is shown as a group of one. */
export function Conditions({ condition, scope, startsOpen, onChange, onRemove }: ConditionsProps): ReactNode {
  const kind = condition.kind === "any" ? "any" : "all";
  const parts = useMemo(() => ("of" in condition ? condition.of : [condition]), [condition]);
  const keys = useKeys(parts);
  const setParts = (of: Condition[]) => onChange({ kind, of });
  const add = (part: Condition) => setParts([...parts, fresh(part)]);

  const other = { group: "Other", isPinned: true };
  const choices = (): Choice[] => [
    {
      ...other,
      label: "A group of conditions",
      icon: <Brackets className="muted" />,
      choose: () => add({ kind: kind === "all" ? "any" : "all", of: [] }),
    },
    {
      ...other,
      label: "A formula",
      icon: <SquareFunction className="muted" />,
      choose: () => add({ kind: "formula", formula: "" }),
    },
  ];

  return (
    <div
      className={onRemove ? "conditions nested" : "conditions"}
      role="group"
      aria-label={onRemove ? "Group of conditions" : "Conditions"}
    >
      {(parts.length > 1 || onRemove) && (
        <div className="clause">
          <Select
            label="Conditions to meet"
            value={kind}
            labels={{ all: "All of these", any: "Any of these" }}
            onChange={(kind) => onChange({ kind, of: parts })}
          />
          {onRemove && <RemoveButton label="Remove this group" onRemove={onRemove} />}
        </div>
      )}
      {parts.map((part, at) => (
        <Part
          key={keys[at]}
          condition={part}
          scope={scope}
          onChange={(edited) => setParts(parts.with(at, edited))}
          onRemove={() => setParts(parts.toSpliced(at, 1))}
        />
      ))}
      <div className="clause adder">
        <AddPicker
          label="Add a condition"
          startsOpen={startsOpen}
          choices={() => [...columnChoices(scope.columns, (column) => add(conditionOn(column))), ...choices()]}
        />
      </div>
    </div>
  );
}

function Part({ condition, scope, onChange, onRemove }: ConditionsProps & { onRemove: () => void }): ReactNode {
  const isFresh = useFresh(condition);
  if ("of" in condition) return <Conditions {...{ condition, scope, onChange, onRemove }} startsOpen={isFresh} />;
  return (
    <div
      className="clause"
      role="group"
      aria-label={`Condition on ${"column" in condition ? condition.column : "a formula"}`}
    >
      {condition.kind === "formula" ? (
        <FormulaField
          label="Formula of the condition"
          placeholder="Such as price > 2 * cost"
          text={condition.formula}
          columns={scope.columns}
          autoFocus={isFresh}
          onText={(formula) => onChange({ ...condition, formula })}
        />
      ) : (
        <ColumnCondition condition={condition} scope={scope} isFresh={isFresh} onChange={onChange} />
      )}
      <RemoveButton label="Remove this condition" onRemove={onRemove} />
    </div>
  );
}
