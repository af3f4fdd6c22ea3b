import type { ReactNode } from "react";
import type { ResultColumn } from "../../backend/generated";
import { Dialog } from "../../design/Dialog";
import { count } from "../../design/quantities";

export type ViewedCell = { column: ResultColumn; row: number; text: string | null };

export function CellViewer({ column, row, text, onClose }: ViewedCell & { onClose: () => void }): ReactNode {
  return (
    <Dialog title={column.name} description={`Row ${count(row + 1)} · ${column.type}`} onClose={onClose}>
      <pre className="dialog-body cell-value" tabIndex={0}>
        {text || <span className="null">{text === null ? "NULL" : "Empty text"}</span>}
      </pre>
    </Dialog>
  );
}
