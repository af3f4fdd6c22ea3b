import type { ReactNode } from "react";
import type { Copies, EditPreview, Touched } from "../backend/generated";
import { Checkbox } from "../design/Field";
import { Notice, Remarks } from "../design/Notice";
import { count, moment, plural } from "../design/quantities";

type ConsequencesProps = { preview: EditPreview; cascade: boolean; onCascade: (cascade: boolean) => void };

const share = ({ table, rows, totalRows }: Touched) => `${count(rows)} of ${plural(totalRows, "row")} in ${table}`;

/** What an edit will touch, and what it cannot reach. */
export function Consequences({ preview, cascade, onCascade }: ConsequencesProps): ReactNode {
  const { kind, touched, referring, copies, notes } = preview;
  if (touched.rows === 0) {
    return (
      <div role="status">
        <Notice tone="info">No row of {touched.table} matches, so there is nothing to change.</Notice>
      </div>
    );
  }
  return (
    <>
      <div role="status">
        <Notice tone="warning">
          <strong>{share(touched)}</strong> will be {kind === "delete" ? "erased" : "updated"}.
          {touched.rows === touched.totalRows && " That is the whole table."} This cannot be undone.
        </Notice>
      </div>
      {referring.length > 0 && (
        <section className="stack tight">
          <h3>Rows that refer to them</h3>
          <ul className="edit-list">
            {referring.map((other) => (
              <li key={other.table}>{share(other)}</li>
            ))}
          </ul>
          <Checkbox checked={cascade} onToggle={onCascade}>
            Erase these too
          </Checkbox>
          <p className="muted small">A row cannot be erased while others refer to it.</p>
        </section>
      )}
      <section className="stack tight">
        <h3>Copies that may still hold the rows</h3>
        {copies.length > 0 ? <CopyList copies={copies} /> : <p className="muted">No backup or export is on record.</p>}
      </section>
      <Remarks tone="info" sentences={notes} />
    </>
  );
}

function CopyList({ copies }: { copies: Copies[] }): ReactNode {
  return (
    <ul className="edit-list">
      {copies.map(({ kind, place, at, count }) => (
        <li key={`${kind}/${place}`} className="row">
          <span className="chip">{count === 1 ? kind : plural(count, kind)}</span>
          <span>{place}</span>
          <span className="nav-note">{moment(at)}</span>
        </li>
      ))}
    </ul>
  );
}
