import type { ReactNode } from "react";
import type { SortKey } from "../../backend/generated";
import { AddPicker, columnChoices, ColumnPicker } from "../controls/ColumnPicker";
import { RemoveButton } from "../controls/RemoveButton";
import { Select } from "../controls/Select";
import type { StepProps } from "../kinds";

export function SortStep({ step, columns, isFresh, onChange }: StepProps<"sort">): ReactNode {
  const setKeys = (by: SortKey[]) => onChange({ ...step, by });
  const unused = () => columns.filter(({ id }) => !step.by.some(({ column }) => column === id));
  return (
    <>
      {step.by.map((key, at) => {
        const edit = (change: Partial<SortKey>) => setKeys(step.by.with(at, { ...key, ...change }));
        return (
          <div key={at} className="clause">
            {at > 0 && <span className="muted">then</span>}
            <ColumnPicker
              label="Sort by"
              id={key.column}
              columns={columns}
              onChoose={({ id }) => edit({ column: id })}
            />
            <Select
              label="Order"
              value={key.descending ? "down" : "up"}
              labels={{ up: "ascending", down: "descending" }}
              onChange={(order) => edit({ descending: order === "down" })}
            />
            <Select
              label="Place of empty values"
              value={key.emptyFirst ? "first" : "last"}
              labels={{ last: "empty last", first: "empty first" }}
              onChange={(place) => edit({ emptyFirst: place === "first" })}
            />
            <RemoveButton label="Remove this order" onRemove={() => setKeys(step.by.toSpliced(at, 1))} />
          </div>
        );
      })}
      <div className="clause adder">
        <AddPicker
          label="Add a column"
          startsOpen={isFresh}
          choices={() =>
            columnChoices(unused(), ({ id }) =>
              setKeys([...step.by, { column: id, descending: false, emptyFirst: false }]),
            )
          }
        />
      </div>
    </>
  );
}
