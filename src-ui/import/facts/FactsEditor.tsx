import { Plus } from "lucide-react";
import { Popover } from "radix-ui";
import { useId, useRef, useState, type ReactNode } from "react";
import type { ColumnPolicy, Suggestion } from "../../backend/generated";
import { Button } from "../../design/Button";
import { LinesField, TextField } from "../../design/Field";
import { factsOf } from "../../tables/facts";
import { offersFor, type Offer } from "./offers";
import { SecureFields } from "./SecureFields";

type FactsProps = {
  column: ColumnPolicy;
  targets: string[];
  suggestion?: Suggestion;
  onChange: (edit: Partial<ColumnPolicy>) => void;
};

export function FactsEditor(props: FactsProps): ReactNode {
  const facts = factsOf(props.column).join(" · ");
  const offered = offersFor(props.column, props.suggestion).length;
  const label = `Facts of ${props.column.name}`;
  return (
    <Popover.Root>
      <Popover.Trigger className="button quiet facts-button" aria-label={label} title={facts}>
        <span className="truncate">{facts || (offered > 0 ? `${offered} suggested…` : "Add…")}</span>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover padded stack facts-form"
          aria-label={label}
          side="left"
          align="start"
          collisionPadding={12}
        >
          <FactsForm {...props} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function FactsForm({ column, targets, suggestion, onChange }: FactsProps): ReactNode {
  const offers = offersFor(column, suggestion);
  const note = useRef<HTMLParagraphElement>(null);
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

  function accept({ edit }: Offer): void {
    // The offer's button is about to go, and the others come next.
    note.current?.focus();
    if (edit.values) setValueLines(edit.values.join("\n"));
    onChange(edit);
  }

  return (
    <>
      <p ref={note} tabIndex={-1} className="muted small">
        Facts are checked against every row, and later files must keep to them too. A row that breaks one stops the
        import.
      </p>
      {offers.length > 0 && (
        <fieldset className="stack tight">
          <legend>Suggested from the first rows</legend>
          <div className="row fact-offers">
            {offers.map((offer) => (
              <Button key={offer.label} icon={Plus} title={offer.label} onClick={() => accept(offer)}>
                <span className="truncate">{offer.label}</span>
              </Button>
            ))}
          </div>
        </fieldset>
      )}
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
      <SecureFields column={column} onChange={onChange} />
    </>
  );
}
