import type { ReactNode } from "react";
import type { TableInfo } from "../../backend/generated";
import { Choices } from "../../design/Choices";
import { Checkbox } from "../../design/Field";
import { plural } from "../../design/quantities";
import { toggled } from "../../design/toggled";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import type { Target } from "../draft";

type PickerProps = { target: Target; stored: TableInfo; onChange: (target: Target) => void };

export function ModePicker({ target, stored, onChange }: PickerProps): ReactNode {
  const key = stored.policy.primaryKey.join(", ") || "key";
  const modes = [
    ["append", "Append", "Adds every row to those that are there."],
    ["merge", "Merge by key", `Updates rows with the same ${key}, and adds the rest.`],
    ["replace", "Replace", `Deletes the table’s ${plural(stored.rows, "row")}, and keeps only these.`],
  ] as const;
  return (
    <Choices
      label={`What to do with ${stored.name}`}
      value={target.mode}
      options={modes}
      onChoose={(mode) => onChange({ ...target, mode })}
    />
  );
}

export function KeyPicker({ target, stored, onChange }: PickerProps): ReactNode {
  const toggle = (name: string, isKey: boolean) => onChange({ ...target, key: toggled(target.key, name, isKey) });
  return (
    <fieldset>
      <legend>The table has no primary key. Which columns identify a row?</legend>
      <div className="merge-key">
        {stored.policy.columns.map(({ name, sensitivity }) => (
          <Checkbox key={name} checked={target.key.includes(name)} onToggle={(isKey) => toggle(name, isKey)}>
            <SensitivityIcon level={sensitivity} />
            {name}
          </Checkbox>
        ))}
      </div>
    </fieldset>
  );
}
