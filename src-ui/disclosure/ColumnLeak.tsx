import type { ReactNode } from "react";
import type { ColumnDisclosure } from "../backend/generated";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { Learns } from "./Learns";

export function ColumnLeak({ leak }: { leak: ColumnDisclosure }): ReactNode {
  return (
    <li>
      <div className="leak-name">
        <SensitivityIcon level={leak.sensitivity} />
        <code>
          <span className="muted">{leak.table}.</span>
          {leak.column}
        </code>
        <span className="push muted small">{leak.uses.join(", ")}</span>
      </div>
      <Learns leak={leak} />
    </li>
  );
}
