import "./network.css";
import type { ReactNode } from "react";
import { TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { columnIn, mappedTo, tableNamed, withMapped, type Mapping, type TableShape } from "../mapping";

type MappingProps = {
  label: string;
  hint: string;
  /** Those to choose from. Where they are not known, names are typed. */
  tables: TableShape[] | undefined;
  table: string;
  columns: [name: string, meaning: string][];
  mapping: Mapping;
  onTable: (table: string) => void;
  onMapping: (mapping: Mapping) => void;
};

const optionsOf = (names: string[]) => names.map((name) => [name, name] as const);

/** One table, and which of its columns stands for each of a program's. */
export function TableMapping(props: MappingProps): ReactNode {
  const { label, hint, tables, table, columns, mapping, onTable, onMapping } = props;
  const chosen = tableNamed(tables, table);

  function field([name, meaning]: [string, string]): ReactNode {
    const named = { label: `Column for ${name}`, hint: meaning };
    const set = (own: string) => onMapping(withMapped(mapping, name, own));
    if (!chosen)
      return <TextField key={name} {...named} placeholder={name} value={mappedTo(mapping, name) ?? ""} onText={set} />;
    return (
      <SelectField
        key={name}
        {...named}
        value={columnIn(chosen, mapping, name) ?? mappedTo(mapping, name) ?? ""}
        options={optionsOf(chosen.columns)}
        onChoose={(own) => set(own === name ? "" : own)}
      />
    );
  }

  return (
    <div className="table-mapping stack">
      {tables ? (
        <SelectField
          label={label}
          hint={hint}
          value={chosen?.name ?? table}
          options={optionsOf(tables.map(({ name }) => name))}
          onChoose={onTable}
        />
      ) : (
        <TextField label={label} hint={hint} value={table} onText={onTable} />
      )}
      {(chosen || !tables) && <div className="mapped-columns">{columns.map(field)}</div>}
    </div>
  );
}
