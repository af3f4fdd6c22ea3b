import type { ReactNode } from "react";
import type { SaferChoice } from "../backend/generated";
import { ActionDialog } from "../design/ActionDialog";
import { withCode } from "../design/withCode";
import type { TableDialogProps } from "../tables/dialogs";
import { PreviewView } from "./PreviewView";
import { startRework } from "./start";
import { usePreview } from "./usePreview";

type SaferProps = TableDialogProps & { column: string; safer: SaferChoice };

export function MakeSafer({ table, column, safer, onClose }: SaferProps): ReactNode {
  const preview = usePreview(table.name, safer.rework);
  return (
    <ActionDialog
      title={`Make ${column} safer`}
      description="The table is encrypted again. The site cannot be made to forget what it has seen."
      label="Make safer"
      disabled={!preview.isSuccess}
      action={() => startRework(table.name, safer.rework)}
      onClose={onClose}
    >
      <p>{withCode(safer.words)}</p>
      <PreviewView reply={preview} table={table} />
    </ActionDialog>
  );
}
