import type { CSSProperties, ReactNode } from "react";
import type { Figure } from "../backend/generated";
import { labelOf } from "./columns";
import { cellText } from "./values/format";

export function SingleNumber({ figure: { columns, rows }, label }: { figure: Figure; label: string }): ReactNode {
  const [column] = columns;
  if (!column) return null;
  const value = rows[0]?.[0] ?? null;
  const text = cellText(column, value);
  const repeatsTitle = labelOf(column).toLowerCase() === label.toLowerCase();
  return (
    <dl className="single-number" style={{ "--letters": text.length } as CSSProperties}>
      <dt className={repeatsTitle ? "unseen" : "muted truncate"}>{labelOf(column)}</dt>
      <dd title={value ?? undefined}>{text}</dd>
    </dl>
  );
}
