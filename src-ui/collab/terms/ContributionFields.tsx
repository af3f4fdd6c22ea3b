import type { ReactNode } from "react";
import type { AgreedBudget, AgreedTable, Contribution, Period } from "../../backend/generated";
import { CountField } from "../../design/CountField";
import { Checkbox, TextField } from "../../design/Field";
import { SelectField } from "../../design/SelectField";
import { PERIODS } from "../words";
import { sourceOf, withSource } from "./edits";
import { AmountField } from "./fields";

const USUAL_BUDGET: AgreedBudget = { epsilon: 5, delta: 1e-6, renewed: "never" };
const UPDATES = Object.entries(PERIODS) as [Period, string][];
const RENEWALS = UPDATES.filter(([period]) => period !== "anytime");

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
      {budget && (
        <div className="field-row">
          <AmountField
            label="Total ε"
            value={budget.epsilon}
            onChange={(epsilon) => setBudget({ ...budget, epsilon })}
          />
          <AmountField label="Total δ" value={budget.delta} onChange={(delta) => setBudget({ ...budget, delta })} />
          <SelectField
            label="Renewed"
            value={budget.renewed}
            options={RENEWALS}
            onChoose={(renewed) => setBudget({ ...budget, renewed })}
          />
        </div>
      )}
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
