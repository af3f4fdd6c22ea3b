import type { ReactNode } from "react";
import { call } from "../backend/call";
import { refreshCatalog, useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Notice } from "../design/Notice";
import { plural } from "../design/quantities";
import { toastWarning } from "../design/toasts";
import { showPage } from "../desk/desk";
import { forgetRows } from "../edit/forgetRows";
import { dismissTask } from "../tasks/tasks";
import type { TableDialogProps } from "./dialogs";

export function DropTable({ table: { name, rows, owner, sharedWith }, onClose }: TableDialogProps): ReactNode {
  const referring = (useReply("tables", {}).data ?? []).filter(
    (other) => other.name !== name && other.policy.columns.some(({ references }) => references?.startsWith(`${name}.`)),
  );

  async function drop(): Promise<void> {
    const warning = await call("dropTable", { table: name });
    if (warning) toastWarning(warning);
    dismissTask(name);
    showPage(null);
    await refreshCatalog();
    void forgetRows([name]);
  }

  return (
    <ActionDialog
      title={`Drop ${name}?`}
      description={
        owner === null
          ? `Its ${plural(rows, "row")} and its keys are deleted. This cannot be undone. Backups and exports keep their copies.`
          : "It leaves this workspace. Its owner’s table stays as it is."
      }
      label="Drop table"
      tone="danger"
      action={drop}
      onClose={onClose}
    >
      {referring.length > 0 && (
        <Notice tone="warning">
          The rows of {referring.map(({ name }) => name).join(", ")} refer to it. They stay, with nothing to refer to.
        </Notice>
      )}
      {sharedWith.length > 0 && (
        <Notice tone="warning">
          It is shared with {sharedWith.map(({ name }) => name).join(", ")}, who will lose it too.
        </Notice>
      )}
    </ActionDialog>
  );
}
