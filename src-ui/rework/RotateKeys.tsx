import type { ReactNode } from "react";
import { ActionDialog } from "../design/ActionDialog";
import type { TableDialogProps } from "../tables/dialogs";
import { PreviewView } from "./PreviewView";
import { startRework, UNCHANGED } from "./start";
import { usePreview } from "./usePreview";

export function RotateKeys({ table, onClose }: TableDialogProps): ReactNode {
  const { name } = table;
  const preview = usePreview(name, UNCHANGED);
  return (
    <ActionDialog
      title={`Rotate the keys of ${name}`}
      description="The old keys will open nothing that is stored from now on."
      label="Rotate keys"
      disabled={!preview.isSuccess}
      action={() => startRework(name, UNCHANGED)}
      onClose={onClose}
    >
      <PreviewView reply={preview} table={table} />
    </ActionDialog>
  );
}
