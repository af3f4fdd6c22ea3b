import "./rework.css";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { Rework } from "../backend/generated";
import { isSame } from "../backend/isSame";
import { useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { ErrorNotice } from "../design/Notice";
import { ColumnSheet } from "../import/ColumnSheet";
import { referenceTargets } from "../import/policy";
import { RowTier } from "../padding/RowTier";
import { SensitivityLegend } from "../sensitivity/Sensitivity";
import type { TableDialogProps } from "../tables/dialogs";
import { PreviewView } from "./PreviewView";
import { startRework, UNCHANGED } from "./start";
import { usePreview } from "./usePreview";

export function ChangePolicy({ table, onClose }: TableDialogProps): ReactNode {
  const tables = useReply("tables", {}).data ?? [];
  const [policy, setPolicy] = useState(table.policy);
  const rework: Rework = { ...UNCHANGED, policy };
  const isChanged = !isSame(policy, table.policy);
  const preview = usePreview(table.name, rework, isChanged);
  const start = useMutation({ mutationFn: () => startRework(table.name, rework), onSuccess: onClose });
  const targets = referenceTargets(
    tables.map((other) => ({ table: other.name, policy: other.name === table.name ? policy : other.policy })),
  );
  return (
    <Dialog
      title={`Change the policy of ${table.name}`}
      description="Its rows are checked against the new policy, and encrypted again under new keys."
      large
      holdsWork={isChanged}
      onClose={onClose}
    >
      <div className="rework-policy">
        <div className="fill">
          <div className="rework-columns">
            <ColumnSheet policy={policy} targets={targets} onChange={setPolicy} fixedTypes />
            {(table.isPadded || table.policy.rowTier !== undefined) && <RowTier policy={policy} onChange={setPolicy} />}
          </div>
          <SensitivityLegend />
        </div>
        <aside className="stack" aria-label="Consequences" tabIndex={0}>
          <ErrorNotice error={start.error} />
          {isChanged ? (
            <PreviewView reply={preview} table={table} />
          ) : (
            <p className="muted">Change a sensitivity, a key or a fact, and what follows from it shows here.</p>
          )}
        </aside>
      </div>
      <div className="dialog-foot">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          tone="primary"
          busy={start.isPending}
          disabled={!isChanged || !preview.isSuccess}
          onClick={() => start.mutate()}
        >
          Change policy
        </Button>
      </div>
    </Dialog>
  );
}
