import { Popover } from "radix-ui";
import { useId, useState, type ReactNode } from "react";
import type { ColumnPolicy } from "../backend/generated";
import { LinesField, TextField } from "../design/Field";
import { factsOf } from "../tables/facts";

type FactsProps = { column: ColumnPolicy; targets: string[]; onChange: (edit: Partial<ColumnPolicy>) => void };

export function FactsEditor(props: FactsProps): ReactNode {
  const facts = factsOf(props.column).join(" · ");
  const label = `Facts of ${props.column.name}`;
  return (
    <Popover.Root>
      <Popover.Trigger className="button quiet facts-button" aria-label={label} title={facts}>
        <span className="truncate">{facts || "Add…"}</span>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content className="popover padded stack" aria-label={label} align="end" collisionPadding={12}>
          <FactsForm {...props} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function FactsForm({ column, targets, onChange }: FactsProps): ReactNode {
  const targetList = useId();
  // Kept as typed, since the list drops the empty line that the cursor is on.
  const [valueLines, setValueLines] = useState(column.values?.join("\n") ?? "");
  const [least, greatest] = column.range ?? ["", ""];
  const setRange = (range: [string, string]) => onChange({ range: range.some(Boolean) ? range : null });

  function setValues(lines: string): void {
    const values = lines.split("\n").filter(Boolean);
    setValueLines(lines);
    onChange({ values: values.length > 0 ? values : null });
  }

  return (
    <>
      <p className="muted small">Facts are checked against every row. A row that breaks one stops the import.</p>
      <TextField
        label="References"
        placeholder="table.column"
        list={targetList}
        value={column.references ?? ""}
        onText={(references) => onChange({ references: references || null })}
      />
      <datalist id={targetList}>
        {targets.map((target) => (
          <option key={target} value={target} />
        ))}
      </datalist>
      <div className="row">
        <TextField label="Least" value={least} onText={(text) => setRange([text, greatest])} />
        <TextField label="Greatest" value={greatest} onText={(text) => setRange([least, text])} />
      </div>
      <LinesField label="Allowed values" hint="One on each line." rows={3} value={valueLines} onText={setValues} />
    </>
  );
}
