import "./import.css";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ColumnPolicy, FilePreview, TablePolicy } from "../backend/generated";
import { sameName } from "../backend/names";
import { isLower } from "../sensitivity/levels";
import { SensitivityPicker } from "../sensitivity/Sensitivity";
import { FactsEditor } from "./facts/FactsEditor";
import { columnOf, withColumn, withKey } from "./policy";
import { TypePicker } from "./TypePicker";

type SheetProps = {
  policy: TablePolicy;
  targets: string[];
  /** Gives examples and suggestions. */
  file?: FilePreview;
  /** The policy of the table that the file goes into. Columns that it lacks are marked as new. */
  stored?: TablePolicy;
  /** The stored columns and the key cannot be changed. */
  keepsStored?: boolean;
  fixedTypes?: boolean;
  onChange: (policy: TablePolicy) => void;
};

/** The editor of a policy. */
export function ColumnSheet(props: SheetProps): ReactNode {
  return (
    <table className="sheet column-sheet" aria-label="Columns">
      <thead>
        <tr>
          <th>Column</th>
          <th>Type</th>
          <th colSpan={2}>Sensitivity</th>
          <th>Key</th>
          <th>Facts</th>
        </tr>
      </thead>
      <tbody>
        {props.policy.columns.map((column) => (
          <ColumnRow key={column.name} column={column} {...props} />
        ))}
      </tbody>
    </table>
  );
}

function examplesOf(file: FilePreview, name: string): string {
  const at = file.policy.columns.findIndex((column) => column === columnOf(file.policy, name));
  if (at < 0) return "not in the file";
  const examples = [...new Set(file.sample.map((row) => row[at]).filter(Boolean))].slice(0, 3);
  return examples.join(", ") || "no values in the first rows";
}

function ColumnRow({ column, ...sheet }: SheetProps & { column: ColumnPolicy }): ReactNode {
  const { policy, targets, file, stored, keepsStored, fixedTypes, onChange } = sheet;
  const { name, sensitivity } = column;
  const edit = (change: Partial<ColumnPolicy>) => onChange(withColumn(policy, name, change));
  const suggestion = file?.suggestions.find((suggestion) => sameName(suggestion.column, name));
  const isNew = stored && !columnOf(stored, name);
  const isFixed = keepsStored && !isNew;

  return (
    <tr>
      <th scope="row">
        <div className="row">
          <span className="truncate" title={name}>
            {name}
          </span>
          {isNew && <span className="chip warning">New</span>}
        </div>
        {file && <div className="column-examples truncate">{examplesOf(file, name)}</div>}
      </th>
      <td>
        <fieldset disabled={isFixed || fixedTypes}>
          <TypePicker column={name} type={column.type} onChange={(type) => edit({ type })} />
        </fieldset>
      </td>
      <td>
        <fieldset disabled={isFixed}>
          <SensitivityPicker
            label={`Sensitivity of ${name}`}
            level={sensitivity}
            onChange={(sensitivity) => edit({ sensitivity })}
          />
        </fieldset>
      </td>
      <td className="column-reason small muted">
        {suggestion && isLower(sensitivity, suggestion.sensitivity) ? (
          <span className="lowered row">
            <TriangleAlert />
            Lower than the suggested {suggestion.sensitivity}. {suggestion.reason}
          </span>
        ) : isNew ? (
          "A new column is high unless you say otherwise."
        ) : (
          !stored && suggestion?.reason
        )}
      </td>
      <td>
        <input
          type="checkbox"
          aria-label={`${name} is in the primary key`}
          disabled={keepsStored}
          checked={policy.primaryKey.includes(name)}
          onChange={(event) => onChange(withKey(policy, name, event.target.checked))}
        />
      </td>
      <td>
        <fieldset disabled={isFixed}>
          <FactsEditor column={column} targets={targets} suggestion={suggestion} onChange={edit} />
        </fieldset>
      </td>
    </tr>
  );
}
