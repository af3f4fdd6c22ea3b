import { useState, type ReactNode } from "react";
import type { Rework } from "../backend/generated";
import { ActionDialog } from "../design/ActionDialog";
import { Remarks } from "../design/Notice";
import { budgetFault, planningOf, USUAL_PLANNING } from "../schemes/planning";
import { PlanningFields } from "../schemes/PlanningFields";
import { isSameDesign } from "../schemes/schemes";
import type { TableDialogProps } from "../tables/dialogs";
import { PreviewView } from "./PreviewView";
import { startRework, UNCHANGED } from "./start";
import { usePreview } from "./usePreview";

const NOTHING = "There is nothing to add: the table has all that its policy and this budget allow for this workload.";

export function AddSchemes({ table, onClose }: TableDialogProps): ReactNode {
  const [form, setForm] = useState(USUAL_PLANNING);
  const rework: Rework = { ...UNCHANGED, planning: planningOf(form) };
  const isValid = !budgetFault(form);
  const preview = usePreview(table.name, rework, isValid);
  const design = preview.data?.design;
  const addsNothing = !!design && isSameDesign(table.design, design);
  return (
    <ActionDialog
      title={`Add schemes to ${table.name}`}
      description="More of these queries will run at the site. The table keeps the schemes that it has."
      label="Add schemes"
      disabled={!isValid || !preview.isSuccess || addsNothing}
      action={() => startRework(table.name, rework)}
      onClose={onClose}
    >
      <PlanningFields form={form} onChange={setForm} />
      {isValid && addsNothing && <Remarks tone="info" sentences={[NOTHING, ...design.notes]} />}
      {isValid && !addsNothing && <PreviewView reply={preview} table={table} />}
    </ActionDialog>
  );
}
