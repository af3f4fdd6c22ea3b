// The cells that say how a member's contribution stands.
import type { ReactNode } from "react";
import type { ContributionInfo } from "../../backend/generated";
import { moment } from "../../design/quantities";
import { deltaText, epsilonText, leftOf } from "../../padding/amounts";
import { BudgetMeter } from "../../padding/BudgetMeter";
import { PERIODS } from "../words";

export function MemberCell({ member, isMine }: ContributionInfo): ReactNode {
  return (
    <th scope="row">
      {member} {isMine && <span className="muted">(you)</span>}
    </th>
  );
}

export function VersionCell({ version, publishedAt }: ContributionInfo): ReactNode {
  return (
    <td>
      {version ?? <span className="muted">Not yet published</span>}
      {publishedAt !== null && <span className="muted"> · {moment(publishedAt)}</span>}
    </td>
  );
}

export function BudgetCell({ table, own }: { table: string; own: ContributionInfo }): ReactNode {
  const { member, budget, renewed } = own;
  if (!budget) return <td className="muted">None</td>;
  return (
    <td>
      <div className="collab-budget">
        <span>
          ε {epsilonText(budget.spentEpsilon)} of {epsilonText(budget.epsilon)} spent{" "}
          <span className="muted">· {epsilonText(leftOf(budget).epsilon)} left</span>
        </span>
        <BudgetMeter table={`${member} for ${table}`} budget={budget} />
        <span className="muted small">
          δ {deltaText(budget.spentDelta)} of {deltaText(budget.delta)} ·{" "}
          {renewed === "never" ? "never renewed" : `renewed ${PERIODS[renewed]}`}
        </span>
      </div>
    </td>
  );
}
