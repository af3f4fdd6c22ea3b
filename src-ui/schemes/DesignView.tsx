import "./schemes.css";
import { memo, type ReactNode } from "react";
import type { ColumnDesign, DesignInfo, SchemeUse } from "../backend/generated";
import { Remarks } from "../design/Notice";
import { byteSize } from "../design/quantities";
import { withCode } from "../disclosure/withCode";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { Purpose } from "./Purpose";
import { added, storageCost } from "./schemes";

type ViewProps = {
  design: DesignInfo;
  rows: number;
  /** Schemes that this design lacks are marked as new. */
  before?: DesignInfo | null;
};

/** Each column's schemes: why, what they reveal, and what they cost. There may be hundreds. */
export const DesignView = memo(function DesignView({ design, rows, before }: ViewProps): ReactNode {
  const fresh = before ? added(before, design) : [];
  return (
    <div className="design-view stack tight">
      <p>{storageCost(design, rows)}</p>
      <Remarks tone="info" sentences={design.notes} />
      <table className="sheet" aria-label="Design">
        <thead>
          <tr>
            <th>Column</th>
            <th>Stored</th>
            <th>Why</th>
            <th>What it reveals</th>
            <th className="design-bytes">Each row</th>
          </tr>
        </thead>
        {design.columns.map((column) => (
          <ColumnRows key={column.column} design={column} fresh={fresh} />
        ))}
      </table>
    </div>
  );
});

function ColumnRows({ design, fresh }: { design: ColumnDesign; fresh: SchemeUse[] }): ReactNode {
  const { column, sensitivity, schemes } = design;
  return (
    <tbody>
      {schemes.map((use, at) => (
        <tr key={at}>
          {at === 0 && (
            <th scope="rowgroup" rowSpan={schemes.length}>
              <span className="row">
                <SensitivityIcon level={sensitivity} />
                {column}
              </span>
            </th>
          )}
          <td className="design-purpose">
            <Purpose use={use} column={column} /> {fresh.includes(use) && <span className="chip warning">New</span>}
          </td>
          <td className="muted">{withCode(use.why)}</td>
          <td className="design-reveals">{withCode(use.reveals)}</td>
          <td className="design-bytes muted">{use.bytes > 0 ? byteSize(use.bytes) : "shared"}</td>
        </tr>
      ))}
    </tbody>
  );
}
