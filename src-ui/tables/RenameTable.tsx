import { useState, type ReactNode } from "react";
import { ActionDialog } from "../design/ActionDialog";
import { TextField } from "../design/Field";
import type { TableDialogProps } from "./dialogs";
import { renameTable } from "./rename";

export function RenameTable({ table, onClose }: TableDialogProps): ReactNode {
  const [name, setName] = useState(table.name);
  return (
    <ActionDialog
      title={`Rename ${table.name}`}
      description="Open tabs, saved queries, reports and references follow."
      label="Rename"
      disabled={["", table.name].includes(name.trim())}
      action={() => renameTable(table.name, name.trim())}
      onClose={onClose}
    >
      <TextField label="New name" value={name} onText={setName} />
    </ActionDialog>
  );
}
