import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { AgreedTable, Contribution } from "../../backend/generated";
import { Button } from "../../design/Button";
import { Checkbox } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { ColumnsSheet } from "./ColumnsSheet";
import { ContributionFields } from "./ContributionFields";
import { keysOf, namesOf, withTables } from "./edits";
import { MembersField } from "./fields";
import type { FormProps } from "./GeneralForm";

type TableProps = FormProps & { table: AgreedTable; offered: AgreedTable };

export function TableForm({ terms, table, offered, onChange }: TableProps): ReactNode {
  const { contributions } = table;
  const change = (now: AgreedTable) =>
    onChange(
      withTables(
        terms,
        terms.tables.map((own) => (own === table ? now : own)),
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
        <div className="row">
          <h3 className="truncate">Table {table.name}</h3>
          <Button
            className="push"
            tone="quiet"
            icon={Trash2}
            onClick={() =>
              onChange(
                withTables(
                  terms,
                  terms.tables.filter((own) => own !== table),
                ),
              )
            }
          >
            Leave it out
          </Button>
        </div>
        <ColumnsSheet table={table} offered={offered.columns} keys={keysOf(terms.tables)} onChange={change} />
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
