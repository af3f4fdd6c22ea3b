import type { ReactNode } from "react";
import type { FilePreview, TablePolicy } from "../backend/generated";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { columnOf } from "./policy";

export function SampleRows({ file, policy }: { file: FilePreview; policy: TablePolicy }): ReactNode {
  if (file.sample.length === 0) return <p className="empty muted">The file has no rows.</p>;
  return (
    <table className="sheet sample-rows" aria-label="First rows">
      <thead>
        <tr>
          {file.policy.columns.map(({ name }) => (
            <th key={name}>
              <span className="row">
                <SensitivityIcon level={columnOf(policy, name)?.sensitivity ?? "high"} />
                {name}
              </span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody className="mono">
        {file.sample.map((row, at) => (
          <tr key={at}>
            {row.map((value, column) => (
              <td key={column} className="truncate">
                {value ?? <span className="null">NULL</span>}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
