import type { CSSProperties, ReactNode } from "react";
import type { Figure } from "../backend/generated";
import { cellOf, labelOf, placed } from "./columns";
import { marginText } from "./margins";
import { cellText } from "./values/format";

export function SingleNumber({ figure, label }: { figure: Figure; label: string }): ReactNode {
  const [[column], [row = []]] = [placed(figure), figure.rows];
  if (!column) return null;
  const value = cellOf(row, column);
  const margin = marginText(figure, column, row);
  const text = cellText(column, value);
  const repeatsTitle = labelOf(column).toLowerCase() === label.toLowerCase();
  return (
    <dl className="single-number" style={{ "--letters": text.length } as CSSProperties}>
      <dt className={repeatsTitle ? "unseen" : "muted truncate"}>{labelOf(column)}</dt>
      <dd title={value ?? undefined}>
        {text}
        {margin && <small className="muted"> {margin}</small>}
      </dd>
    </dl>
  );
}
