import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { moment } from "../design/quantities";

type CellsProps = { number: ReactNode; at: number; kind: { label: string; icon: LucideIcon } };

/** How a row begins, in the workspace's log and in an audit log. */
export function EntryCells({ number, at, kind: { label, icon: Icon } }: CellsProps): ReactNode {
  return (
    <>
      <td className="muted">{number}</td>
      <td className="muted" title={new Date(at).toISOString()}>
        {moment(at)}
      </td>
      <td>
        <span className="row">
          <Icon className="muted" />
          {label}
        </span>
      </td>
    </>
  );
}
