import type { ReactNode } from "react";
import type { AgreedBudget, AgreedTable, Contribution } from "../../backend/generated";
import { CountField } from "../../design/CountField";
import { Checkbox, TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { BudgetFields, UPDATES } from "./BudgetFields";
import { sourceOf, withSource } from "./edits";

const USUAL_BUDGET: AgreedBudget = { epsilon: 5, delta: 1e-6, renewed: "never" };

type FieldsProps = { table: AgreedTable; own: Contribution; onChange: (own: Contribution) => void };

export function ContributionFields({ table, own, onChange }: FieldsProps): ReactNode {
  const { budget } = own;
  const setBudget = (budget: AgreedBudget | null) => onChange({ ...own, budget });
  const renamed = Object.keys(own.columns).length + Number(own.table !== null);
  return (
    <fieldset className="contribution stack" aria-label={`Contribution of ${own.member}`}>
      <h4>{own.member}</h4>
      <div className="field-row">
        <CountField
          label="Most rows"
          hint="It is padded to this many."
          value={own.rows || undefined}
          onCount={(rows = 0) => onChange({ ...own, rows })}
        />
        <SelectField
          label="May publish new rows"
          value={own.updates}
          options={UPDATES}
          onChoose={(updates) => onChange({ ...own, updates })}
        />
      </div>
      <Checkbox checked={budget !== null} onToggle={(isOn) => setBudget(isOn ? USUAL_BUDGET : null)}>
        Has a budget for private answers
      </Checkbox>
      {budget && <BudgetFields budget={budget} onChange={setBudget} />}
      <details className="folded">
        <summary>Names in its own workspace{renamed > 0 && ` · ${renamed} different`}</summary>
        <div className="field-grid">
          <TextField
            label="Its table"
            placeholder={table.name}
            value={own.table ?? ""}
            onText={(name) => onChange({ ...own, table: name || null })}
          />
          {table.columns.map(({ name }) => (
            <TextField
              key={name}
              label={`Its column for ${name}`}
              placeholder={name}
              value={sourceOf(own, name)}
              onText={(source) => onChange(withSource(own, name, source))}
            />
          ))}
        </div>
      </details>
    </fieldset>
  );
}
