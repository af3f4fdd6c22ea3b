import "./padding.css";
import type { ReactNode } from "react";
import { epsilonText, leftOf, type Budget } from "./amounts";

export const leftInWords = (budget: Budget): string =>
  `ε ${epsilonText(leftOf(budget).epsilon)} of ${epsilonText(budget.epsilon)} left`;

/** What is left of a table's ε. */
export function BudgetMeter({ table, budget }: { table: string; budget: Budget }): ReactNode {
  const left = Number(epsilonText(leftOf(budget).epsilon));
  return (
    <div
      className="progress budget-meter"
      role="meter"
      aria-label={`Budget of ${table}`}
      aria-valuemin={0}
      aria-valuemax={budget.epsilon}
      aria-valuenow={left}
      aria-valuetext={leftInWords(budget)}
    >
      <div style={{ width: `${left > 0 ? (100 * left) / budget.epsilon : 0}%` }} />
    </div>
  );
}
