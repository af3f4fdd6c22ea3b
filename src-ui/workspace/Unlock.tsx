import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { Status } from "../backend/generated";
import { refresh } from "../backend/queries";
import { Button } from "../design/Button";
import { TextField } from "../design/Field";
import { ErrorNotice } from "../design/Notice";
import { spendFirstStart } from "./firstStart";
import { GateForm } from "./GateForm";
import { Recover } from "./Recover";

export function Unlock({ status }: { status: Status }): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  const [recovering, setRecovering] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  const unlock = useMutation({
    mutationFn: (by: "passphrase" | "keychain") =>
      by === "keychain" ? call("unlockFromKeychain", {}) : call("unlock", { passphrase }),
    onSuccess: () => refresh("status"),
    onError: () => field.current?.select(),
  });
  const { mutate } = unlock;
  useEffect(() => {
    if (spendFirstStart() && status.keychain) mutate("keychain");
  }, [status.keychain, mutate]);
  const busyWith = unlock.isPending && unlock.variables;

  if (recovering) return <Recover status={status} onBack={() => setRecovering(false)} />;
  return (
    <GateForm
      title="Unlock your workspace"
      lead="Your tabs are as you left them."
      status={status}
      onSubmit={() => mutate("passphrase")}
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
      <Button type="submit" tone="primary" busy={busyWith === "passphrase"}>
        Unlock
      </Button>
      {status.keychain && (
        <Button icon={KeyRound} busy={busyWith === "keychain"} onClick={() => mutate("keychain")}>
          Unlock with the keychain
        </Button>
      )}
      <Button tone="quiet" onClick={() => setRecovering(true)}>
        Use the recovery key
      </Button>
    </GateForm>
  );
}
