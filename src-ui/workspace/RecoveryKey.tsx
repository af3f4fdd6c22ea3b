import { useState, type ReactNode } from "react";
import { Button } from "../design/Button";
import { Copyable } from "../design/Copyable";
import { Checkbox } from "../design/Field";
import { Notice } from "../design/Notice";
import { GateForm } from "./GateForm";

export function RecoveryKey({ recoveryKey, onDone }: { recoveryKey: string; onDone: () => void }): ReactNode {
  const [saved, setSaved] = useState(false);
  return (
    <GateForm
      title="Save your recovery key"
      lead="It opens this workspace if you forget the passphrase. Keep it in a password manager, or on paper."
      onSubmit={onDone}
    >
      <Copyable what="recovery key" text={recoveryKey} />
      <Notice tone="warning">
        It is shown only this once. Without it or the passphrase, nobody can read your tables.
      </Notice>
      <Checkbox checked={saved} onToggle={setSaved}>
        I have saved the recovery key
      </Checkbox>
      <Button type="submit" tone="primary" disabled={!saved}>
        Continue
      </Button>
    </GateForm>
  );
}
