import "./edit.css";
import { useState, type ReactNode } from "react";
import type { TableInfo } from "../backend/generated";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { LinesField } from "../design/Field";
import { SelectField } from "../design/SelectField";
import { DisclosurePanel } from "../disclosure/DisclosurePanel";
import type { Query } from "../query/query";
import { useDisclosedRun } from "../query/useDisclosedRun";
import { SensitivityChip } from "../sensitivity/Sensitivity";
import { EditSteps } from "./EditSteps";
import { erasure } from "./erasure";

/** A DELETE for those who know no SQL. */
export function EraseRows({ table, onClose }: { table: TableInfo; onClose: () => void }): ReactNode {
  const { columns, primaryKey } = table.policy;
  const [column, setColumn] = useState(primaryKey.length === 1 ? primaryKey[0]! : "");
  const [lines, setLines] = useState("");
  const [found, setFound] = useState<Query | null>(null);
  const query = erasure(table.name, column, lines);
  const { explained, run } = useDisclosedRun(query, setFound);
  const level = columns.find(({ name }) => name === column)?.sensitivity;
  const isFaulty = explained.isCurrent && !explained.explanation?.disclosure;

  return (
    <Dialog
      title={`Erase rows of ${table.name}`}
      description="Rows are found by their values, counted, and erased once you confirm."
      onClose={onClose}
    >
      {found ? (
        <EditSteps query={found} onBack={() => setFound(null)} onClose={onClose} />
      ) : (
        <>
          <div className="dialog-body stack">
            <div className="erase-column">
              <SelectField
                label="Column"
                value={column}
                options={columns.map(({ name }) => [name, name])}
                onChoose={setColumn}
              />
              {level && <SensitivityChip level={level} />}
            </div>
            <LinesField
              label="Values"
              hint="One on each line. A row is erased if it has exactly one of them, in the same letter case."
              rows={3}
              autoFocus={column !== ""}
              value={lines}
              onText={setLines}
            />
            <div className="erase-disclosure">
              <DisclosurePanel explained={explained} ofSelection={false} />
            </div>
          </div>
          <div className="dialog-foot">
            <Button onClick={onClose}>Cancel</Button>
            <Button tone="primary" disabled={query.sql === "" || isFaulty} onClick={run}>
              Find rows
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}
