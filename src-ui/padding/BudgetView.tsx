import "./padding.css";
import type { ReactNode } from "react";
import type { TableInfo } from "../backend/generated";
import { Button } from "../design/Button";
import { Notice } from "../design/Notice";
import type { TableDialog } from "../tables/dialogs";
import { deltaText, epsilonText, leftOf } from "./amounts";
import { BudgetMeter, leftInWords } from "./BudgetMeter";

type ViewProps = { table: TableInfo; onOpen: (dialog: TableDialog) => void };

/** A padded table's privacy budget, and the statistics that it can buy. */
export function BudgetView({ table: { name, owner, budget, isMeasured }, onOpen }: ViewProps): ReactNode {
  if (owner !== null) return <p className="muted">Its owner keeps the budget, so your queries are padded in full.</p>;
  const hasSome = budget !== null && leftOf(budget).epsilon > 0;
  return (
    <div className="budget-view stack">
      <section className="stack" aria-label="Budget">
        <p className="muted">
          Full padding tells the host nothing of the rows, and needs no budget. Private padding can be much quicker: it
          shows the host true sizes plus noise. Each such run is paid for here first, and is refused once too little is
          left.
        </p>
        {budget?.isRestored && (
          <Notice tone="warning">
            This budget counts as spent after a restore, since the backup cannot know what was spent later. Reset it to
            use private padding again.
          </Notice>
        )}
        {budget ? (
          <div className="stack tight">
            <div className="row">
              <strong>{leftInWords(budget)}</strong>
              <span className="push muted">
                δ {deltaText(leftOf(budget).delta)} of {deltaText(budget.delta)} left
              </span>
            </div>
            <BudgetMeter table={name} budget={budget} />
            {!budget.isRestored && <p className="muted small">ε {epsilonText(budget.spentEpsilon)} spent so far.</p>}
          </div>
        ) : (
          <strong>No budget, so every query is padded in full.</strong>
        )}
        <div className="row">
          <Button onClick={() => onOpen("budget")}>{budget ? "Change budget" : "Set a budget"}</Button>
          {budget && (
            <Button disabled={budget.spentEpsilon === 0 && !budget.isRestored} onClick={() => onOpen("reset")}>
              Reset
            </Button>
          )}
        </div>
      </section>
      <section className="stack tight" aria-label="Statistics">
        <div className="row">
          <h2>Statistics</h2>
          <span className="chip">{isMeasured ? "Measured" : "Not measured"}</span>
        </div>
        <p className="muted">
          Private histograms make plans and their predicted times better. They need a range, a list of values or a
          reference in the policy. They are paid for once, from the budget, and last until the rows change.
        </p>
        <div className="row">
          <Button disabled={!hasSome} onClick={() => onOpen("measure")}>
            {isMeasured ? "Measure again" : "Measure statistics"}
          </Button>
          {!hasSome && <span className="muted small">{budget ? "The budget is spent." : "Set a budget first."}</span>}
        </div>
      </section>
    </div>
  );
}
