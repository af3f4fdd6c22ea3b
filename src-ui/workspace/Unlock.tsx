import { useMutation } from "@tanstack/react-query";
import { useRef, useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { Status } from "../backend/generated";
import { refresh } from "../backend/queries";
import { Button } from "../design/Button";
import { TextField } from "../design/Field";
import { ErrorNotice } from "../design/Notice";
import { GateForm } from "./GateForm";
import { Recover } from "./Recover";

export function Unlock({ status }: { status: Status }): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  const [recovering, setRecovering] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  const unlock = useMutation({
    mutationFn: () => call("unlock", { passphrase }),
    onSuccess: () => refresh("status"),
    onError: () => field.current?.select(),
  });

  if (recovering) return <Recover status={status} onBack={() => setRecovering(false)} />;
  return (
    <GateForm
      title="Unlock your workspace"
      lead="Your tabs are as you left them."
      status={status}
      onSubmit={unlock.mutate}
    >
      <TextField
        ref={field}
        label="Passphrase"
        type="password"
        autoComplete="current-password"
        autoFocus
        value={passphrase}
        onText={setPassphrase}
      />
      <ErrorNotice error={unlock.error} />
      <Button type="submit" tone="primary" busy={unlock.isPending}>
        Unlock
      </Button>
      <Button tone="quiet" onClick={() => setRecovering(true)}>
        Use the recovery key
      </Button>
    </GateForm>
  );
}
