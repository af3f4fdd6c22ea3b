import { useState, type ReactNode } from "react";
import { ActionDialog } from "../design/ActionDialog";
import { TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import type { TableDialogProps } from "../tables/dialogs";
import { saveShareFile } from "./shareFile";

export function ShareDialog({ table, onClose }: TableDialogProps): ReactNode {
  const [name, setName] = useState("");
  const [identity, setIdentity] = useState("");
  return (
    <ActionDialog
      title={`Share ${table.name}`}
      description="You get a small file to send, which only your colleague’s workspace can open."
      label="Share and save the file"
      disabled={name.trim() === "" || identity.trim() === ""}
      action={() => saveShareFile(table.name, { name: name.trim(), identity: identity.trim() })}
      onClose={onClose}
    >
      <TextField label="Colleague’s name" value={name} onText={setName} />
      <TextField
        label="Colleague’s identity"
        hint="They copy it from their Settings. Make sure that it came from them: whoever it belongs to gets the table."
        mono
        value={identity}
        onText={setIdentity}
      />
      <Notice tone="warning">
        They can read and export every row and every column, high ones too, and the rows that you add later.
      </Notice>
      <Notice tone="info">
        The administrator of {table.site} must also put their identity on the worker’s allow-list.
      </Notice>
    </ActionDialog>
  );
}
