import type { ReactNode } from "react";
import type { Summary } from "../backend/generated";
import { withoutFlags } from "../backend/sentences";
import { Remarks } from "./Notice";

const FEW_NOTES = 3;

/** What a command did, in the engine's words. A `brief` one folds long notes, to leave room for the page below it. */
export function SummaryView({ summary, brief }: { summary: Summary; brief?: boolean }): ReactNode {
  const notes = summary.notes.length > 0 && (
    <div className="summary-notes">
      {summary.notes.map((note, at) => (
        <p key={at}>{withoutFlags(note)}</p>
      ))}
    </div>
  );
  return (
    <div className="stack tight" role="status">
      <Remarks tone="good" sentences={[summary.done]} />
      <Remarks tone="warning" sentences={summary.warnings} />
      {brief && summary.notes.length > FEW_NOTES ? (
        <details className="summary-more">
          <summary>Details</summary>
          {notes}
        </details>
      ) : (
        notes
      )}
    </div>
  );
}
