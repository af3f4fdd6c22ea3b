import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { refresh, useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Button } from "../design/Button";
import { TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { toastError } from "../design/toasts";
import { Setting } from "./Setting";

const setKeychain = (passphrase: string | null) => call("setKeychain", { passphrase }).then(() => refresh("status"));

export function Keychain(): ReactNode {
  const isKept = useReply("status", {}).data?.keychain;
  const [asking, setAsking] = useState(false);
  const remove = useMutation({ mutationFn: () => setKeychain(null), onError: toastError });
  return (
    <Setting
      title="Keychain"
      text={
        isKept
          ? "The system’s keychain has your passphrase. Whoever can use your account can unlock this workspace."
          : "Keep the passphrase in the system’s keychain, and Hadal starts without asking for it."
      }
    >
      <Button busy={remove.isPending} onClick={() => (isKept ? remove.mutate() : setAsking(true))}>
        {isKept ? "Remove from the keychain" : "Use the keychain"}
      </Button>
      {asking && <KeepDialog onClose={() => setAsking(false)} />}
    </Setting>
  );
}

function KeepDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [passphrase, setPassphrase] = useState("");
  return (
    <ActionDialog
      title="Keep the passphrase in the keychain"
      description="Hadal will unlock by itself when it starts, and with one click after a lock."
      label="Keep it there"
      action={() => setKeychain(passphrase)}
      onClose={onClose}
    >
      <TextField
        label="Passphrase"
        type="password"
        autoComplete="current-password"
        required
        value={passphrase}
        onText={setPassphrase}
      />
      <Notice tone="warning">
        Locking Hadal will no longer stop a person or a program that can use your account on this computer. Lock the
        computer when you leave it.
      </Notice>
    </ActionDialog>
  );
}
