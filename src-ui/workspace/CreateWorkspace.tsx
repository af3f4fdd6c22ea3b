import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { Status } from "../backend/generated";
import { refresh } from "../backend/queries";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { GateForm } from "./GateForm";
import { useNewPassphrase } from "./useNewPassphrase";

type CreateProps = { status: Status; onCreated: (recoveryKey: string) => void };

export function CreateWorkspace({ status, onCreated }: CreateProps): ReactNode {
  const passphrase = useNewPassphrase("Passphrase", true);
  const create = useMutation({
    async mutationFn() {
      onCreated(await call("createWorkspace", { passphrase: passphrase.read() }));
      await refresh("status");
    },
  });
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
    </GateForm>
  );
}
