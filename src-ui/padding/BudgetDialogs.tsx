import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { ActionDialog } from "../design/ActionDialog";
import { TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import type { TableDialogProps } from "../tables/dialogs";
import { deltaText, epsilonText, leftOf, MOST_EPSILON, positive } from "./amounts";
import { refreshBudgets } from "./budgets";

const USUAL = { epsilon: 2, delta: 1e-6 };

export function SetBudget({ table: { name, budget }, onClose }: TableDialogProps): ReactNode {
  const [typedEpsilon, setEpsilon] = useState(epsilonText((budget ?? USUAL).epsilon));
  const [typedDelta, setDelta] = useState(deltaText((budget ?? USUAL).delta));
  const [epsilon, delta] = [positive(typedEpsilon) ?? 0, positive(typedDelta) ?? 0];
  const isDelta = delta > 0 && delta < 1;
  return (
    <ActionDialog
      title={`Set the privacy budget of ${name}`}
      description="The most that all noisy sizes together may tell the host about any one row."
      label="Set budget"
      disabled={epsilon === 0 || !isDelta}
      action={() => call("setBudget", { table: name, epsilon, delta }).then(refreshBudgets)}
      onClose={onClose}
    >
      <TextField
        label="Total ε"
        hint={epsilon === 0 ? "ε is a number above 0." : "Smaller is more private. Above 10 or so it promises little."}
        inputMode="decimal"
        aria-invalid={epsilon === 0}
        value={typedEpsilon}
        onText={setEpsilon}
      />
      <TextField
        label="Total δ"
        hint={
          isDelta
            ? "The chance that the promise fails. A run takes at most 1e-9, one in a billion."
            : "δ is a number between 0 and 1, such as 1e-6."
        }
        aria-invalid={!isDelta}
        value={typedDelta}
        onText={setDelta}
      />
      {budget && budget.spentEpsilon > 0 && (
        <p className="muted">The ε {epsilonText(budget.spentEpsilon)} that has been spent still counts.</p>
      )}
    </ActionDialog>
  );
}

export function ResetBudget({ table: { name }, onClose }: TableDialogProps): ReactNode {
  return (
    <ActionDialog
      title={`Reset the privacy budget of ${name}?`}
      description="All of it can then be spent again."
      label="Reset budget"
      tone="danger"
      action={() => call("resetBudget", { table: name }).then(refreshBudgets)}
      onClose={onClose}
    >
      <Notice tone="warning">
        The host does not forget the sizes that it has seen. What it learns from now on adds to that, so the total can
        pass the budget.
      </Notice>
    </ActionDialog>
  );
}

export function MeasureTable({ table: { name, budget }, onClose }: TableDialogProps): ReactNode {
  const most = Math.min(MOST_EPSILON, Number(epsilonText(budget ? leftOf(budget).epsilon : 0)));
  const [typed, setTyped] = useState(epsilonText(Math.min(0.5, most)));
  const epsilon = positive(typed) ?? 0;
  const isValid = epsilon > 0 && epsilon <= most;
  return (
    <ActionDialog
      title={`Measure the statistics of ${name}`}
      description="Noisy counts for each column that declares a range, a list of values or a reference. They are paid for once, and serve every query until the rows change."
      label="Spend and measure"
      disabled={!isValid}
      action={() => call("measureTable", { table: name, epsilon }).finally(refreshBudgets)}
      onClose={onClose}
    >
      <TextField
        label="ε to spend"
        hint={`Above 0, and at most ${epsilonText(most)}. More gives closer statistics.`}
        inputMode="decimal"
        aria-invalid={!isValid}
        value={typed}
        onText={setTyped}
      />
    </ActionDialog>
  );
}
