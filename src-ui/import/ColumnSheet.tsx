import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ColumnPolicy } from "../backend/generated";
import { isLower } from "../sensitivity/levels";
import { SensitivityPicker } from "../sensitivity/Sensitivity";
import { withColumn, withKey, type Draft } from "./draft";
import { FactsEditor } from "./FactsEditor";
import { TypePicker } from "./TypePicker";

type SheetProps = { draft: Draft; targets: string[]; onChange: (draft: Draft) => void };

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
        {props.draft.policy.columns.map((column) => (
          <ColumnRow key={column.name} column={column} {...props} />
        ))}
      </tbody>
    </table>
  );
}

function ColumnRow({ column, draft, targets, onChange }: SheetProps & { column: ColumnPolicy }): ReactNode {
  const { name, sensitivity } = column;
  const { file } = draft;
  const edit = (change: Partial<ColumnPolicy>) => onChange(withColumn(draft, name, change));
  const suggestion = file.suggestions.find((suggestion) => suggestion.column === name);
  const inFile = file.policy.columns.findIndex((column) => column.name === name);
  const examples = [...new Set(file.sample.map((row) => row[inFile]).filter(Boolean))].slice(0, 3);

  return (
    <tr>
      <th scope="row">
        <div className="truncate" title={name}>
          {name}
        </div>
        <div className="column-examples truncate">{examples.join(", ") || "no values in the first rows"}</div>
      </th>
      <td>
        <TypePicker column={name} type={column.type} onChange={(type) => edit({ type })} />
      </td>
      <td>
        <SensitivityPicker
          label={`Sensitivity of ${name}`}
          level={sensitivity}
          onChange={(sensitivity) => edit({ sensitivity })}
        />
      </td>
      <td className="column-reason small muted">
        {suggestion && isLower(sensitivity, suggestion.sensitivity) ? (
          <span className="lowered row">
            <TriangleAlert />
            Lower than the suggested {suggestion.sensitivity}. {suggestion.reason}
          </span>
        ) : (
          suggestion?.reason
        )}
      </td>
      <td>
        <input
          type="checkbox"
          aria-label={`${name} is in the primary key`}
          checked={draft.policy.primaryKey.includes(name)}
          onChange={(event) => onChange(withKey(draft, name, event.target.checked))}
        />
      </td>
      <td>
        <FactsEditor column={column} targets={targets} onChange={edit} />
      </td>
    </tr>
  );
}
