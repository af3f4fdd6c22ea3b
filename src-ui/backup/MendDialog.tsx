import { useState, type ReactNode } from "react";
import type { Progress } from "../backend/generated";
import type { ChosenFile } from "../backend/platform";
import { refreshCatalog } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { ProgressBar } from "../design/ProgressBar";
import { dismissTask, showSummary } from "../tasks/tasks";
import { BackupChooser } from "./BackupChooser";
import { restoreFrom } from "./restore";

export function MendDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [file, setFile] = useState<ChosenFile | null>(null);
  const [progress, setProgress] = useState<Progress | null>(null);

  async function mend(): Promise<void> {
    if (!file) return;
    dismissTask(null);
    const secrets = { secret: null, newPassphrase: null };
    showSummary(null, await restoreFrom(file, secrets, setProgress).finally(() => setProgress(null)));
    await refreshCatalog();
  }

  return (
    <ActionDialog
      title="Mend from a backup"
      description="Puts back the segments that are missing or damaged, from a backup of this workspace. No later work is undone."
      label="Mend"
      disabled={!file}
      action={mend}
      onClose={onClose}
    >
      <BackupChooser file={file} onChoose={setFile} />
      {progress && <ProgressBar progress={progress} />}
    </ActionDialog>
  );
}
