import type { ReactNode } from "react";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import type { Draft } from "./draft";

export function SampleRows({ draft: { file, policy } }: { draft: Draft }): ReactNode {
  if (file.sample.length === 0) return <p className="empty muted">The file has no rows.</p>;
  const levels = new Map(policy.columns.map(({ name, sensitivity }) => [name, sensitivity]));
  return (
    <table className="sheet sample-rows" aria-label="First rows">
      <thead>
        <tr>
          {file.policy.columns.map(({ name }) => (
            <th key={name}>
              <span className="row">
                <SensitivityIcon level={levels.get(name) ?? "high"} />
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
