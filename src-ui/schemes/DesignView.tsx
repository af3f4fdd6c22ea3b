import "./schemes.css";
import { memo, type ReactNode } from "react";
import type { ColumnDesign, DesignInfo, SchemeUse } from "../backend/generated";
import { Remarks } from "../design/Notice";
import { byteSize } from "../design/quantities";
import { withCode } from "../design/withCode";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { Purpose } from "./Purpose";
import { added, changedFirst, runsOf, storageCost } from "./schemes";

const NEW = <span className="chip warning">New</span>;

type ViewProps = {
  design: DesignInfo;
  rows: number;
  /** Schemes that this design lacks are marked as new, and the columns that differ from it come first. */
  before?: DesignInfo | null;
};

/** Each column's schemes: why, what they reveal, and what they cost. There may be hundreds. */
export const DesignView = memo(function DesignView({ design, rows, before }: ViewProps): ReactNode {
  const fresh = before ? added(before, design) : [];
  return (
    <div className="design-view stack tight">
      <p>
        {storageCost(design, rows)}
        {before && before.bytes !== design.bytes && ` Until now it has been ${byteSize(before.bytes)} a row.`}
      </p>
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
        {(before ? changedFirst(before, design) : design.columns).map((column) => (
          <ColumnRows key={column.column} design={column} fresh={fresh} />
        ))}
      </table>
    </div>
  );
});

function ColumnRows({ design, fresh }: { design: ColumnDesign; fresh: SchemeUse[] }): ReactNode {
  const { column, sensitivity, schemes } = design;
  const runs = runsOf(schemes);
  const mark = (use: SchemeUse) => fresh.includes(use) && NEW;
  return (
    <tbody>
      {runs.map((run, at) => {
        const [use] = run;
        const bytes = run.reduce((sum, { bytes }) => sum + bytes, 0);
        return (
          <tr key={at}>
            {at === 0 && (
              <th scope="rowgroup" rowSpan={runs.length}>
                <span className="row">
                  <SensitivityIcon level={sensitivity} />
                  {column}
                </span>
              </th>
            )}
            <td className="design-purpose">
              {run.length === 1 ? (
                <>
                  <Purpose use={use} column={column} /> {mark(use)}
                </>
              ) : (
                <>
                  <Purpose use={{ ...use, holds: column }} column={column} />{" "}
                  {run.some((use) => fresh.includes(use)) && NEW}
                  <details className="small">
                    <summary className="muted">{run.length} stored values</summary>
                    <ul className="bullets">
                      {run.map((use, at) => (
                        <li key={at}>
                          {withCode(use.holds)} {mark(use)}
                        </li>
                      ))}
                    </ul>
                  </details>
                </>
              )}
            </td>
            <td className="muted">{withCode(use.why)}</td>
            <td className="design-reveals">{withCode(use.reveals)}</td>
            <td className="design-bytes muted">{bytes > 0 ? byteSize(bytes) : "shared"}</td>
          </tr>
        );
      })}
    </tbody>
  );
}
