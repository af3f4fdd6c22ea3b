import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { platform } from "../backend/call";
import type { ChosenFile } from "../backend/platform";
import { nameOf } from "../backend/fileName";
import { FileButton } from "../design/FileButton";
import { toastError } from "../design/toasts";
import { BACKUP_EXTENSION } from "./restore";

type ChooserProps = { file: ChosenFile | null; onChoose: (file: ChosenFile) => void };

/** In the window it asks for a path, since a backup may be large. */
export function BackupChooser({ file, onChoose }: ChooserProps): ReactNode {
  const { chooseFile } = platform;
  const choose = (chosen: ChosenFile | null | undefined) => chosen && onChoose(chosen);
  const filter = { name: "Hadal backups", extensions: [BACKUP_EXTENSION] };
  return (
    <div className="row">
      <FileButton
        what="Backup file"
        accept={`.${BACKUP_EXTENSION}`}
        icon={FileUp}
        onFiles={([chosen]) => choose(chosen)}
        onClick={chooseFile ? () => void chooseFile("Choose a backup", filter).then(choose, toastError) : undefined}
      >
        Choose a backup
      </FileButton>
      <span className="truncate">{file && nameOf(file)}</span>
    </div>
  );
}
