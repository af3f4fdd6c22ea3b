import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { refresh } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { TextField } from "../design/Field";
import { toast } from "../design/toasts";
import { useNewPassphrase } from "../workspace/useNewPassphrase";

export function ChangePassphrase({ onClose }: { onClose: () => void }): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  const renewed = useNewPassphrase("New passphrase", false);

  async function change(): Promise<void> {
    await call("changePassphrase", { passphrase, newPassphrase: renewed.read() });
    toast("Changed the passphrase.");
    await refresh("status");
  }

  return (
    <ActionDialog
      title="Change your passphrase"
      description="The recovery key stays the same. The old passphrase still opens the backups and copies made before now."
      label="Change passphrase"
      action={change}
      onClose={onClose}
    >
      <TextField
        label="Present passphrase"
        type="password"
        autoComplete="current-password"
        required
        value={passphrase}
        onText={setPassphrase}
      />
      {renewed.fields}
    </ActionDialog>
  );
}
