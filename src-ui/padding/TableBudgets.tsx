import { useState, type ReactNode } from "react";
import type { TableInfo } from "../backend/generated";
import { useReply } from "../backend/queries";
import { SetBudget } from "./BudgetDialogs";
import { BudgetMeter, leftInWords } from "./BudgetMeter";

/** What is left of each table's budget. */
export function TableBudgets({ names }: { names: string[] }): ReactNode {
  const tables = useReply("tables", {}).data?.filter(({ name }) => names.includes(name)) ?? [];
  return (
    <ul className="stack tight" aria-label="Budgets">
      {tables.map((table) => (
        <TableBudget key={table.name} table={table} />
      ))}
    </ul>
  );
}

function TableBudget({ table }: { table: TableInfo }): ReactNode {
  const { name, owner, budget } = table;
  const [isSetting, setIsSetting] = useState(false);
  const none = owner === null ? "no budget" : "its owner keeps the budget";
  return (
    <li className="table-budget">
      <div className="row">
        <span className="truncate">{name}</span>
        <span className="push muted">
          {budget?.isRestored ? "spent, after a restore" : budget ? leftInWords(budget) : none}
        </span>
        {owner === null && (
          <button
            className="link"
            aria-label={budget ? `Change the budget of ${name}` : `Set a budget for ${name}`}
            onClick={() => setIsSetting(true)}
          >
            {budget ? "Change" : "Set a budget"}
          </button>
        )}
      </div>
      {budget && <BudgetMeter table={name} budget={budget} />}
      {isSetting && <SetBudget table={table} onClose={() => setIsSetting(false)} />}
    </li>
  );
}
