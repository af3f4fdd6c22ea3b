import type { CSSProperties, ReactNode } from "react";
import type { Figure } from "../backend/generated";
import { cellOf, labelOf, partOf } from "./columns";
import { cellText } from "./values/format";

export function Numbers({ figure, label }: { figure: Figure; label: string }): ReactNode {
  const [row = []] = figure.rows;
  const numbers = partOf(figure, "value").map((column) => ({ column, text: cellText(column, cellOf(row, column)) }));
  const letters = Math.max(1, ...numbers.map(({ text }) => text.length));
  return (
    <dl className="numbers" tabIndex={0} style={{ "--letters": letters } as CSSProperties}>
      {numbers.map(({ column, text }) => (
        <div key={column.at}>
          <dt className={labelOf(column) === label ? "unseen" : "muted truncate"}>{labelOf(column)}</dt>
          <dd title={cellOf(row, column) ?? undefined}>{text}</dd>
        </div>
      ))}
    </dl>
  );
}
