import { useState, type ReactNode } from "react";
import { call, platform } from "../backend/call";
import { fileName } from "../backend/fileName";
import { ActionDialog } from "../design/ActionDialog";
import { Checkbox } from "../design/Field";
import { Notice } from "../design/Notice";
import { toast } from "../design/toasts";
import type { TableDialogProps } from "./dialogs";

export function ExportKeys({ table: { name, site }, onClose }: TableDialogProps): ReactNode {
  const [allowed, setAllowed] = useState(false);

  async function save(): Promise<void> {
    const write = (path: string | null) => call("exportKeys", { table: name, path });
    if (await platform.save(fileName(`${name} keys`, "json"), write))
      toast("Exported the keys. The file is not encrypted.");
  }

  return (
    <ActionDialog
      title={`Export the keys of ${name}`}
      description="With them, other programs can open the table’s present segments without Hadal."
      label="Export keys"
      tone="danger"
      disabled={!allowed}
      action={save}
      onClose={onClose}
    >
      <Notice tone="warning">
        The file is not encrypted. Anyone who has it and the segments stored at {site} can read every row and every
        column. Rotating the keys later does not protect segments that were copied before then.
      </Notice>
      <Checkbox checked={allowed} onToggle={setAllowed}>
        <strong>Let these keys leave, unencrypted</strong>
      </Checkbox>
    </ActionDialog>
  );
}
