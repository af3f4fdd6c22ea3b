import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { Status } from "../backend/generated";
import { refresh } from "../backend/queries";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { toast } from "../design/toasts";
import { GateForm } from "./GateForm";
import { RecoveryKeyField } from "./RecoveryKeyField";
import { useNewPassphrase } from "./useNewPassphrase";

export function Recover({ status, onBack }: { status: Status; onBack: () => void }): ReactNode {
  const [recoveryKey, setRecoveryKey] = useState("");
  const passphrase = useNewPassphrase("New passphrase", false);
  const recover = useMutation({
    mutationFn: async () => call("recover", { recoveryKey: recoveryKey.trim(), newPassphrase: passphrase.read() }),
    async onSuccess() {
      await refresh("status");
      toast("Changed the passphrase. The recovery key stays the same.");
    },
  });
  return (
    <GateForm
      title="Recover your workspace"
      lead="Enter the key that you saved when you created the workspace, and choose a new passphrase."
      status={status}
      onSubmit={recover.mutate}
    >
      <RecoveryKeyField autoFocus value={recoveryKey} onText={setRecoveryKey} />
      {passphrase.fields}
      <ErrorNotice error={recover.error} />
      <Button type="submit" tone="primary" busy={recover.isPending}>
        Set passphrase and unlock
      </Button>
      <Button tone="quiet" onClick={onBack}>
        Back
      </Button>
    </GateForm>
  );
}
