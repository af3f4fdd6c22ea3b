import type { ReactNode } from "react";
import type { Group, Grouping, StepColumn, Unit } from "../../backend/generated";
import { verbatim } from "../../design/Field";
import { Menu } from "../../design/Menu";
import { ColumnPicker } from "../controls/ColumnPicker";
import { NameField } from "../controls/NameField";
import { RemoveButton } from "../controls/RemoveButton";
import { Select } from "../controls/Select";
import { isNumber, isTime } from "../kinds";
import { editedGroup, usualGrouping } from "./naming";

type Way = Unit | "value" | "bins" | "width";

const WAYS: Record<Way, string> = {
  hour: "hour",
  day: "day",
  week: "week",
  month: "month",
  quarter: "quarter",
  year: "year",
  bins: "automatic bins",
  width: "bins of width",
  value: "each value",
};

function waysFor(column: StepColumn | undefined): Way[] {
  if (column && isNumber(column)) return ["value", "bins", "width"];
  if (!column || !isTime(column)) return ["value"];
  return [...(column.kind === "date" ? [] : ["hour" as const]), "day", "week", "month", "quarter", "year", "value"];
}

function wayOf(into: Grouping | null): Way {
  if (!into) return "value";
  return into.kind === "period" ? into.unit : into.width === null ? "bins" : "width";
}

function groupingOf(way: Way, was: Grouping | null): Grouping | null {
  if (way === "value") return null;
  if (way === "bins" || way === "width") return { kind: "bins", width: way === "bins" ? null : "10" };
  return { kind: "period", unit: way, markPartial: was?.kind === "period" ? was.markPartial : true };
}

type RowProps = {
  group: Group;
  columns: StepColumn[];
  taken: string[];
  onChange: (group: Group) => void;
  onRemove: () => void;
};

export function GroupRow({ group, columns, taken, onChange, onRemove }: RowProps): ReactNode {
  const { into } = group;
  const ways = waysFor(columns.find(({ id }) => id === group.column));
  const edit = (change: Partial<Group>) => onChange(editedGroup(group, change, columns, taken));
  const choose = (column: StepColumn) =>
    edit({ column: column.id, into: into && waysFor(column).includes(wayOf(into)) ? into : usualGrouping(column) });

  return (
    <div className="clause" role="group" aria-label={`Group ${group.name}`}>
      <span className="muted">by</span>
      <ColumnPicker label="Column" id={group.column} columns={columns} onChoose={choose} />
      {(ways.length > 1 || into) && (
        <Select
          label="Grouping"
          value={wayOf(into)}
          labels={WAYS}
          offered={ways}
          onChange={(way) => edit({ into: groupingOf(way, into) })}
        />
      )}
      {into?.kind === "bins" && into.width !== null && (
        <input
          className="input whole"
          aria-label="Width of a bin"
          inputMode="decimal"
          {...verbatim}
          value={into.width}
          onChange={(event) => edit({ into: { ...into, width: event.target.value } })}
        />
      )}
      <span className="clause-end">
        <span className="muted">as</span>
        <NameField
          label="Name of the group"
          name={group.name}
          taken={taken}
          onRename={(name) => onChange({ ...group, name })}
        />
        {into?.kind === "period" && (
          <Menu
            label="Options of this group"
            sections={[
              [
                {
                  label: "Mark partly covered periods",
                  checked: into.markPartial,
                  run: () => edit({ into: { ...into, markPartial: !into.markPartial } }),
                },
              ],
            ]}
          />
        )}
        <RemoveButton label="Remove this group" onRemove={onRemove} />
      </span>
    </div>
  );
}
