import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import type { AgreedTable, Contribution } from "../../backend/generated";
import { IconButton } from "../../design/Button";
import { Checkbox } from "../../design/Field";
import { Popover } from "../../design/Popover";
import { SelectField } from "../../design/SelectField";
import { AddColumn } from "./AddColumn";
import { ColumnsSheet } from "./ColumnsSheet";
import { ContributionFields } from "./ContributionFields";
import { keysOf, namesOf, withLeftOut, withNewColumn, withTables } from "./edits";
import { MembersField } from "./fields";
import type { FormProps } from "./GeneralForm";
import { NameForm } from "./NameForm";
import { PartHeading } from "./PartHeading";

type TableProps = FormProps & {
  table: AgreedTable;
  offered: AgreedTable;
  /** The other tables' names. */
  taken: string[];
  onRename: (name: string) => void;
};

export function TableForm({ terms, table, offered, taken, onRename, onChange }: TableProps): ReactNode {
  const { contributions } = table;
  const change = (now: AgreedTable) =>
    onChange(
      withTables(
        terms,
        terms.tables.map((own) => (own === table ? now : own)),
      ),
    );
  const leaveOut = () =>
    onChange(
      withTables(
        terms,
        terms.tables.filter((own) => own !== table),
      ),
    );

  function contributionOf(member: string): Contribution {
    const rows = Math.max(1, ...offered.contributions.map(({ rows }) => rows));
    const known = [...contributions, ...offered.contributions].find((own) => own.member === member);
    return known ?? { member, rows, table: null, columns: {}, updates: "never", budget: null };
  }
  return (
    <>
      <section className="stack">
        <PartHeading title={`Table ${table.name}`} removal="Leave it out" onRemove={leaveOut}>
          <Popover label="New name" trigger={<IconButton icon={Pencil} label="Rename the table" />}>
            {(close) => (
              <NameForm
                label="Name of the table"
                hint="The members’ own tables keep their names. Queries must use the new one."
                start={table.name}
                taken={taken}
                confirm="Rename"
                onName={(name) => {
                  onRename(name);
                  close();
                }}
              />
            )}
          </Popover>
        </PartHeading>
        <ColumnsSheet table={table} offered={offered.columns} keys={keysOf(terms.tables)} onChange={change} />
        <AddColumn
          taken={withLeftOut(table.columns, offered.columns).map(({ name }) => name)}
          onAdd={(name, type) => change(withNewColumn(table, name, type))}
        />
        {table.key.length > 0 && (
          <Checkbox
            checked={table.key_across_members}
            onToggle={(key_across_members) => change({ ...table, key_across_members })}
          >
            No two members have a row with the same key
          </Checkbox>
        )}
        <SelectField
          label="Person column"
          hint="Says whom a row is about, so that the rules count people and not rows."
          value={table.person ?? ""}
          options={[["", "None"], ...table.columns.map(({ name }) => [name, name] as const)]}
          onChoose={(person) => change({ ...table, person: person || null })}
        />
      </section>
      <section className="stack">
        <MembersField
          label="Who contributes rows"
          all={namesOf(terms.members)}
          value={contributions.map(({ member }) => member)}
          onChange={(members) => change({ ...table, contributions: members.map(contributionOf) })}
        />
        {contributions.map((own, at) => (
          <ContributionFields
            key={own.member}
            table={table}
            own={own}
            onChange={(now) => change({ ...table, contributions: contributions.with(at, now) })}
          />
        ))}
      </section>
    </>
  );
}
