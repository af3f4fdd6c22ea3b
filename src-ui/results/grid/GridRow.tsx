import type { VirtualItem } from "@tanstack/react-virtual";
import type { ReactNode } from "react";
import { count } from "../../design/quantities";
import type { Page } from "../values/page";
import { markOf } from "../values/partial";
import { PAGE_ROWS } from "./Pages";
import { boundsOf, contains, type Selection } from "./selection";

/** More than a cell can show. The viewer and the clipboard get all of it. */
const LONGEST_SHOWN = 400;

type RowProps = {
  row: number;
  top: number;
  page: Page | undefined;
  columns: VirtualItem[];
  selection: Selection;
  focusId: string;
};

export function GridRow({ row, top, page, columns, selection, focusId }: RowProps): ReactNode {
  const bounds = boundsOf(selection);
  return (
    <div className="grid-row" role="row" aria-rowindex={row + 2} aria-busy={!page} data-row={row} style={{ top }}>
      <div className="grid-gutter" role="rowheader" aria-colindex={1}>
        {count(row + 1)}
      </div>
      {columns.map(({ index: column, start, size }) => {
        const text = page?.cell(row % PAGE_ROWS, column);
        const hasFocus = selection.focus.row === row && selection.focus.column === column;
        return (
          <div
            key={column}
            id={hasFocus ? focusId : undefined}
            className={hasFocus ? "grid-cell focus" : "grid-cell"}
            role="gridcell"
            aria-colindex={column + 2}
            aria-selected={contains(bounds, { row, column })}
            data-column={column}
            data-kind={page?.kinds[column]}
            style={{ left: start, width: size }}
          >
            {text === null ? <span className="null">NULL</span> : text?.slice(0, LONGEST_SHOWN).replace(/\r?\n/g, "↵")}
            {markOf(page, row % PAGE_ROWS, column)}
          </div>
        );
      })}
    </div>
  );
}
