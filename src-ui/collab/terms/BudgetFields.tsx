import type { ReactNode } from "react";
import type { AgreedBudget, Period } from "../../backend/generated";
import { SelectField } from "../../design/SelectField";
import { PERIODS } from "../words";
import { AmountField } from "./fields";

export const UPDATES = Object.entries(PERIODS) as [Period, string][];
const RENEWALS = UPDATES.filter(([period]) => period !== "anytime");

type BudgetProps = { budget: AgreedBudget; onChange: (budget: AgreedBudget) => void };

export function BudgetFields({ budget, onChange }: BudgetProps): ReactNode {
  return (
    <div className="field-row">
      <AmountField
        label="Total ε"
        hint="The most that all answers may reveal. Less is more private."
        value={budget.epsilon}
        onChange={(epsilon) => onChange({ ...budget, epsilon })}
      />
      <AmountField
        label="Total δ"
        hint="The chance that this limit fails."
        value={budget.delta}
        onChange={(delta) => onChange({ ...budget, delta })}
      />
      <SelectField
        label="Renewed"
        value={budget.renewed}
        options={RENEWALS}
        onChoose={(renewed) => onChange({ ...budget, renewed })}
      />
    </div>
  );
}
