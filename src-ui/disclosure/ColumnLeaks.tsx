import { memo, type ReactNode } from "react";
import type { ColumnDisclosure } from "../backend/generated";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { groupAlike } from "./alike";
import { Learns } from "./Learns";

/** There may be hundreds, and most edits leave them as they were. */
export const ColumnLeaks = memo(function ColumnLeaks({ columns }: { columns: ColumnDisclosure[] }): ReactNode {
  return groupAlike(columns).map((group, at) => (
    <div key={at} className="leaks">
      <ul>
        {group.map(({ table, column, sensitivity, uses }, at) => (
          <li key={at}>
            <SensitivityIcon level={sensitivity} />
            <code>
              <span className="muted">{table}.</span>
              {column}
            </code>
            {/* Any other use implies reading. */}
            <span className="push muted small">{uses.filter((use) => use !== "read").join(", ") || uses[0]}</span>
          </li>
        ))}
      </ul>
      <Learns leak={group[0]} />
    </div>
  ));
});
