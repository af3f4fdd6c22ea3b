import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { Progress, Status, Summary } from "../backend/generated";
import type { ChosenFile } from "../backend/platform";
import { refresh } from "../backend/queries";
import { Button } from "../design/Button";
import { Checkbox, TextField } from "../design/Field";
import { ErrorNotice } from "../design/Notice";
import { ProgressBar } from "../design/ProgressBar";
import { GateForm } from "../workspace/GateForm";
import { RecoveryKeyField } from "../workspace/RecoveryKeyField";
import { useNewPassphrase } from "../workspace/useNewPassphrase";
import { BackupChooser } from "./BackupChooser";
import { restoreFrom } from "./restore";

type RestoreProps = { status: Status; onRestored: (summary: Summary) => void; onBack: () => void };

/** Makes the workspace from a backup, where there is none. */
export function RestoreForm({ status, onRestored, onBack }: RestoreProps): ReactNode {
  const [file, setFile] = useState<ChosenFile | null>(null);
  const [byKey, setByKey] = useState(false);
  const [passphrase, setPassphrase] = useState("");
  const [recoveryKey, setRecoveryKey] = useState("");
  const renewed = useNewPassphrase("New passphrase", false);
  const [progress, setProgress] = useState<Progress | null>(null);
  const restore = useMutation({
    async mutationFn() {
      if (!file) throw new Error("Choose a backup first.");
      const secrets = byKey
        ? { secret: recoveryKey.trim(), newPassphrase: renewed.read() }
        : { secret: passphrase, newPassphrase: null };
      onRestored(await restoreFrom(file, secrets, setProgress));
      await refresh("status");
    },
    onError: () => setProgress(null),
  });

  /** The last failure was of another file, or another kind of secret. */
  function afresh<T>(set: (value: T) => void): (value: T) => void {
    return (value) => {
      set(value);
      if (restore.isError) restore.reset();
    };
  }

  return (
    <GateForm
      title="Restore from a backup"
      lead="Your keys, tables, queries and reports come back from the backup. Tables then catch up with their sites."
      status={status}
      onSubmit={restore.mutate}
    >
      <BackupChooser file={file} onChoose={afresh(setFile)} />
      <Checkbox checked={byKey} onToggle={afresh(setByKey)}>
        Use the recovery key instead
      </Checkbox>
      {byKey ? (
        <>
          <RecoveryKeyField value={recoveryKey} onText={setRecoveryKey} />
          {renewed.fields}
        </>
      ) : (
        <TextField
          label="Passphrase"
          hint="The one that you had when the backup was made."
          type="password"
          autoComplete="current-password"
          required
          value={passphrase}
          onText={setPassphrase}
        />
      )}

      {progress && <ProgressBar progress={progress} />}
      <ErrorNotice error={restore.error} />
      <Button type="submit" tone="primary" busy={restore.isPending}>
        Restore
      </Button>
      <Button tone="quiet" disabled={restore.isPending} onClick={onBack}>
        Back
      </Button>
    </GateForm>
  );
}
