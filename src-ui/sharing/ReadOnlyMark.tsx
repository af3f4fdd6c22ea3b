import { PencilOff } from "lucide-react";
import type { ReactNode } from "react";
import type { TableInfo } from "../backend/generated";

const MEANING = "Shared with you, read-only";

/** Nothing, for a table of this workspace's own. */
export function ReadOnlyMark({ table, brief }: { table: Pick<TableInfo, "owner">; brief?: boolean }): ReactNode {
  if (table.owner === null) return null;
  return (
    <span className="chip" title={MEANING}>
      {!brief && <PencilOff />}
      {brief ? "read-only" : MEANING}
    </span>
  );
}
