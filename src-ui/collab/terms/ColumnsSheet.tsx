import type { ReactNode } from "react";
import type { AgreedColumn, AgreedTable } from "../../backend/generated";
import { CountField } from "../../design/CountField";
import { Checkbox } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { toggled } from "../../design/toggled";
import { SensitivityPicker } from "../../sensitivity/Sensitivity";
import { withKey, withLeftOut, withoutColumn } from "./edits";
import { LimitsButton } from "./LimitsButton";

type SheetProps = {
  table: AgreedTable;
  /** The columns that it began with, which can be put back. */
  offered: AgreedColumn[];
  /** What a column may refer to. */
  keys: string[];
  onChange: (table: AgreedTable) => void;
};

export function ColumnsSheet({ table, offered, keys, onChange }: SheetProps): ReactNode {
  const all = withLeftOut(table.columns, offered);
  const putBack = (column: AgreedColumn) =>
    onChange({ ...table, columns: all.filter((own) => own === column || table.columns.includes(own)) });
  return (
    <table className="sheet compact" aria-label="Columns">
      <thead>
        <tr>
          <th>Column</th>
          <th className="column-type">Type</th>
          <th>Sensitivity</th>
          <th>Key</th>
          <th>Limits</th>
        </tr>
      </thead>
      <tbody>
        {all.map((column) => {
          const isKept = table.columns.includes(column);
          return (
            <tr key={column.name}>
              <th scope="row">
                <Checkbox
                  checked={isKept}
                  onToggle={(isOn) => (isOn ? putBack(column) : onChange(withoutColumn(table, column.name)))}
                >
                  {column.name}
                </Checkbox>
              </th>
              <td className="column-type mono muted">{column.type}</td>
              {isKept ? (
                <Settings table={table} column={column} keys={keys} onChange={onChange} />
              ) : (
                <td colSpan={3} className="muted">
                  Left out. Nobody contributes it.
                </td>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Settings({
  table,
  column,
  keys,
  onChange,
}: Omit<SheetProps, "offered"> & { column: AgreedColumn }): ReactNode {
  const { name } = column;
  const edit = (change: Partial<AgreedColumn>) =>
    onChange({ ...table, columns: table.columns.map((own) => (own === column ? { ...own, ...change } : own)) });
  return (
    <>
      <td>
        <SensitivityPicker
          label={`Sensitivity of ${name}`}
          level={column.sensitivity}
          onChange={(sensitivity) => edit({ sensitivity })}
        />
      </td>
      <td>
        <input
          type="checkbox"
          aria-label={`${name} is in the key`}
          checked={table.key.includes(name)}
          onChange={({ target }) => onChange(withKey(table, toggled(table.key, name, target.checked)))}
        />
      </td>
      <td className="last">
        <LimitsButton of={column} onChange={edit}>
          <SelectField
            label="Refers to"
            value={column.references ?? ""}
            options={[["", "Nothing"], ...keys.map((key) => [key, key] as const)]}
            onChoose={(references) => edit({ references: references || null })}
          />
          <CountField
            label="Most rows of one member with any one value"
            value={column.repeats ?? undefined}
            onCount={(repeats) => edit({ repeats: repeats ?? null })}
          />
          <CountField
            label="Most different values, among all members"
            value={column.distinct ?? undefined}
            onCount={(distinct) => edit({ distinct: distinct ?? null })}
          />
        </LimitsButton>
      </td>
    </>
  );
}
