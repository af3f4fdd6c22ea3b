import type { ReactNode } from "react";
import { useReply } from "../backend/queries";
import { ErrorNotice } from "../design/Notice";
import { count } from "../design/quantities";
import { showPage, useDesk } from "../desk/desk";
import { ReadOnlyMark } from "../sharing/ReadOnlyMark";
import { TableItem } from "./TableItem";

export function TableList(): ReactNode {
  const { data: tables, error } = useReply("tables", {});
  const shown = useDesk(({ page }) => page?.kind === "table" && page.name);
  if (!tables) return <ErrorNotice error={error} />;
  if (tables.length === 0) return <p className="nav-empty">No tables yet.</p>;
  return (
    <ul>
      {tables.map((table) => (
        <TableItem
          key={table.name}
          name={table.name}
          policy={table.policy}
          isShown={table.name === shown}
          onOpen={() => showPage({ kind: "table", name: table.name })}
        >
          <ReadOnlyMark table={table} brief /> <span className="nav-note">{count(table.rows)}</span>
        </TableItem>
      ))}
    </ul>
  );
}
