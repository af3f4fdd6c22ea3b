import type { ReactNode } from "react";
import type { ImportedTable } from "../backend/generated";
import { Button } from "../design/Button";
import { Notice } from "../design/Notice";
import { count, plural } from "../design/quantities";
import { queryTable } from "../tables/queryTable";
import { closeWizard } from "./wizard";

export function Imported({ tables }: { tables: ImportedTable[] }): ReactNode {
  const first = tables[0]?.table;
  return (
    <>
      <div className="dialog-body stack">
        {tables.map(({ table, site, protection, rows, totalRows, notes, warnings }) => (
          <div key={table} className="stack tight">
            <Notice tone="good">
              <strong>{table}</strong>: {plural(rows, "row")} imported
              {totalRows !== rows && `, ${count(totalRows)} in all`}, under {protection} at {site}.
            </Notice>
            {warnings.length > 0 && <Notice tone="warning">{warnings.join("\n\n")}</Notice>}
            {notes.length > 0 && <Notice tone="info">{notes.join("\n")}</Notice>}
          </div>
        ))}
        <p className="muted">The original files are as they were. Hadal does not encrypt or delete them.</p>
      </div>
      <div className="dialog-foot">
        <Button onClick={closeWizard}>Done</Button>
        {first && (
          <Button
            tone="primary"
            autoFocus
            onClick={() => {
              closeWizard();
              queryTable(first);
            }}
          >
            Query {first}
          </Button>
        )}
      </div>
    </>
  );
}
