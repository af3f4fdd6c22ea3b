import type { ReactNode } from "react";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { isNumeric } from "../columns";
import type { Pick } from "../pick";
import { textOf, totalText, type Heading, type Sheet } from "./sheet";

/** The rows that are drawn, and the pixels that stand for the others. */
export type RowWindow = { from: number; to: number; above: number; below: number; lengths: number[] };

type SheetTableProps = { sheet: Sheet; label: string; window?: RowWindow; onPick?: (pick: Pick) => void };

const classOf = ({ column, isTotal }: Heading) => `${isNumeric(column) ? "numeric" : ""} ${isTotal ? "total" : ""}`;

export function SheetTable({ sheet, label, window, onPick }: SheetTableProps): ReactNode {
  const { headings, rows, totals } = sheet;
  const { from = 0, to = rows.length, above = 0, below = 0, lengths } = window ?? {};
  const pick = (row: number, column: number, { clientX: x, clientY: y }: { clientX: number; clientY: number }) => {
    const target = sheet.target(row, column);
    // A drag that selects text ends in a click too.
    if (target && getSelection()?.isCollapsed !== false) onPick?.({ ...target, x, y });
  };
  return (
    <table
      className={onPick ? "figure-table drills" : "figure-table"}
      aria-label={label}
      aria-rowcount={rows.length + (totals ? 2 : 1)}
    >
      <thead>
        <tr aria-rowindex={1}>
          {headings.map((heading, at) => (
            <th
              key={at}
              scope="col"
              className={classOf(heading)}
              style={lengths && { minWidth: `${Math.min(lengths[at] ?? 0, 40) + 3}ch` }}
            >
              {heading.column.rawHigh && <SensitivityIcon level="high" />}
              {heading.title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {above > 0 && <tr aria-hidden style={{ height: above }} />}
        {rows.slice(from, to).map((row, offset) => (
          <tr key={from + offset} aria-rowindex={from + offset + 2}>
            {headings.map((heading, at) => (
              <td
                key={at}
                className={`${classOf(heading)} ${row[at] === null ? "null" : ""}`}
                title={row[at] ?? undefined}
                onClick={onPick && ((event) => pick(from + offset, at, event))}
              >
                {textOf(heading, row[at])}
              </td>
            ))}
          </tr>
        ))}
        {below > 0 && <tr aria-hidden style={{ height: below }} />}
      </tbody>
      {totals && (
        <tfoot>
          <tr aria-rowindex={rows.length + 2}>
            {headings.map((heading, at) => (
              <td key={at} className={classOf(heading)} title={totals[at] ?? undefined}>
                {totalText(heading, totals[at], at)}
              </td>
            ))}
          </tr>
        </tfoot>
      )}
    </table>
  );
}
