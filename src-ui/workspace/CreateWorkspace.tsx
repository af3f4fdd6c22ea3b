import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { Status, Summary } from "../backend/generated";
import { refresh } from "../backend/queries";
import { RestoreForm } from "../backup/RestoreForm";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { GateForm } from "./GateForm";
import { useNewPassphrase } from "./useNewPassphrase";

type CreateProps = { status: Status; onCreated: (recoveryKey: string) => void; onRestored: (summary: Summary) => void };

export function CreateWorkspace({ status, onCreated, onRestored }: CreateProps): ReactNode {
  const [restoring, setRestoring] = useState(false);
  const passphrase = useNewPassphrase("Passphrase", true);
  const create = useMutation({
    async mutationFn() {
      onCreated(await call("createWorkspace", { passphrase: passphrase.read() }));
      await refresh("status");
    },
  });
  if (restoring) return <RestoreForm status={status} onRestored={onRestored} onBack={() => setRestoring(false)} />;
  return (
    <GateForm
      title="Create your workspace"
      lead="It holds your keys, queries and history on this computer, encrypted under a passphrase that only you know."
      status={status}
      onSubmit={create.mutate}
    >
      {passphrase.fields}
      <ErrorNotice error={create.error} />
      <Button type="submit" tone="primary" busy={create.isPending}>
        Create workspace
      </Button>
      <Button tone="quiet" onClick={() => setRestoring(true)}>
        Restore from a backup
      </Button>
    </GateForm>
  );
}
