import "./tables.css";
import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { ReactNode } from "react";
import type { TableInfo } from "../backend/generated";
import { useReply } from "../backend/queries";
import { ErrorNotice } from "../design/Notice";
import { count } from "../design/quantities";
import { showPage, useDesk } from "../desk/desk";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { ReadOnlyMark } from "../sharing/ReadOnlyMark";

export function TableList(): ReactNode {
  const { data: tables, error } = useReply("tables", {});
  if (!tables) return <ErrorNotice error={error} />;
  if (tables.length === 0) return <p className="nav-empty">No tables yet.</p>;
  return (
    <ul>
      {tables.map((table) => (
        <TableItem key={table.name} table={table} />
      ))}
    </ul>
  );
}

function TableItem({ table }: { table: TableInfo }): ReactNode {
  const { name, rows, policy } = table;
  const isShown = useDesk(({ page }) => page?.kind === "table" && page.name === name);
  return (
    <Collapsible.Root asChild>
      <li className="table-item">
        <Collapsible.Trigger className="table-twisty" aria-label={`Columns of ${name}`}>
          <ChevronRight />
        </Collapsible.Trigger>
        <button className="nav-item" aria-current={isShown} onClick={() => showPage({ kind: "table", name })}>
          <span className="truncate">{name}</span> <ReadOnlyMark table={table} brief />{" "}
          <span className="nav-note">{count(rows)}</span>
        </button>
        <Collapsible.Content asChild>
          <ul className="table-columns">
            {policy.columns.map((column) => (
              <li key={column.name} className="row">
                <SensitivityIcon level={column.sensitivity} />
                <span className="truncate" title={column.name}>
                  {column.name}
                </span>
                <span className="nav-note">{column.type}</span>
              </li>
            ))}
          </ul>
        </Collapsible.Content>
      </li>
    </Collapsible.Root>
  );
}
