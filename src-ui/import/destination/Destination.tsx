import type { ReactNode } from "react";
import type { TableInfo } from "../../backend/generated";
import { TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { targetOf, writable, type Draft } from "../draft";
import { changeDraft } from "../wizard";

/** No table's name has a dot. */
const NEW = ".new";

/** A new table, or one that exists. */
export function Destination({ draft, tables }: { draft: Draft; tables: TableInfo[] }): ReactNode {
  const names = writable(tables).map(({ name }) => name);
  const matches = draft.file?.matches.filter((name) => names.includes(name)) ?? [];
  return (
    <>
      {(names.length > 0 || draft.target) && (
        <SelectField
          label="Import into"
          value={draft.target?.table ?? NEW}
          options={[
            [NEW, "A new table"],
            ...matches.map((name) => [name, `${name} (its columns match)`] as const),
            ...names.filter((name) => !matches.includes(name)).map((name) => [name, name] as const),
          ]}
          onChoose={(name) => changeDraft({ ...draft, target: name === NEW ? null : targetOf(name) })}
        />
      )}
      {!draft.target && (
        <TextField label="Table name" value={draft.table} onText={(table) => changeDraft({ ...draft, table })} />
      )}
    </>
  );
}
