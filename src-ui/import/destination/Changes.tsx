import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { RowChanges, TableInfo } from "../../backend/generated";
import { Button } from "../../design/Button";
import { ErrorNotice, Remarks } from "../../design/Notice";
import { count } from "../../design/quantities";
import type { Target } from "../draft";
import type { Comparison } from "./comparisons";

export function changeCounts({ key, new: added, changed, repeated }: RowChanges): string[] {
  const counts = [`${count(added)} new`, `${count(changed)} changed`, `${count(repeated)} repeated`];
  // With no key, a row that has changed cannot be told from a new one.
  return key.length > 0 ? counts : counts.toSpliced(1, 1);
}

export function Changes({ comparison, target }: { comparison: Comparison; target: Target }): ReactNode {
  const { isPending, table, error } = comparison;
  // Until a mode is chosen, what the engine has to say is about a replace.
  const warnings = (target.mode && table?.warnings) || [];
  return (
    <div className="stack tight" role="status" aria-label="Comparison" aria-busy={isPending}>
      {isPending && (
        <p className="row-changes muted">
          <LoaderCircle className="spinner" /> Comparing with {target.table}…
        </p>
      )}
      {table?.changes && <Counts changes={table.changes} isReplace={target.mode === "replace"} />}
      <ErrorNotice error={error} />
      <Remarks tone="warning" sentences={warnings} />
    </div>
  );
}

export function CompareOffer({ stored, onCompare }: { stored: TableInfo; onCompare: () => void }): ReactNode {
  return (
    <div className="import-offer row">
      <span>
        Counting new and changed rows sends this file, encrypted, to {stored.site} and queries it there. That waits
        until you compare, or choose above.
      </span>
      <Button className="push" onClick={onCompare}>
        Compare with {stored.name}
      </Button>
    </div>
  );
}

function Counts({ changes, isReplace }: { changes: RowChanges; isReplace: boolean }): ReactNode {
  const { key, absent } = changes;
  return (
    <p className="row-changes">
      <strong>{changeCounts(changes).join(" · ")}</strong>
      {absent > 0 && (
        <span className={isReplace ? "chip warning" : "chip"}>
          {count(absent)} only in the table{isReplace && ", and will be lost"}
        </span>
      )}
      <span className="muted">{key.length > 0 ? `Compared by ${key.join(", ")}.` : "Whole rows were compared."}</span>
    </p>
  );
}
