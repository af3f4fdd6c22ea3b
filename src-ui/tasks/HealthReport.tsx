import type { ReactNode } from "react";
import type { TableHealth } from "../backend/generated";
import { withoutFlags } from "../backend/sentences";
import { Notice } from "../design/Notice";
import { count } from "../design/quantities";
import { verdict } from "./health";

export function HealthReport({ tables, isInSettings }: { tables: TableHealth[]; isInSettings: boolean }): ReactNode {
  const { isSound, text } = verdict(tables);
  const isMendable = tables.some(({ damaged }) => damaged.length > 0);
  return (
    <div className="stack tight" role="status">
      <Notice tone={isSound ? "good" : "error"}>
        {text}
        {isMendable &&
          ` A backup that holds the same segments can put them back: see Mend from a backup, ${isInSettings ? "below" : "in Settings"}.`}
      </Notice>
      {!isSound && (
        <table className="sheet" aria-label="Damage">
          <thead>
            <tr>
              <th>Table</th>
              <th>Site</th>
              <th>Segment</th>
              <th>Rows</th>
              <th>Fault</th>
            </tr>
          </thead>
          <tbody>
            {tables.map((health) => (
              <Faults key={health.table} {...health} />
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

function Faults({ table, site, damaged, failure }: TableHealth): ReactNode {
  const place = (
    <>
      <th scope="row">{table}</th>
      <td>{site}</td>
    </>
  );
  return (
    <>
      {failure !== null && (
        <tr>
          {place}
          <td colSpan={2} className="muted">
            Not read
          </td>
          <td>{withoutFlags(failure)}</td>
        </tr>
      )}
      {damaged.map(({ segment, rows, state }) => (
        <tr key={segment}>
          {place}
          <td className="mono">{segment}</td>
          <td>{count(rows)}</td>
          <td>{state}</td>
        </tr>
      ))}
    </>
  );
}
