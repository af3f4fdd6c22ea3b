import { FileUp } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { platform } from "../backend/call";
import type { Chosen } from "../backend/platform";
import { nameOf } from "../backend/fileName";
import { BACKUP_EXTENSION } from "../backup/restore";
import { AGREEMENT_EXTENSION, CARD_EXTENSION } from "../collab/files";
import { Empty } from "../design/states";
import { toast } from "../design/toasts";
import { askForShare, openShare } from "../sharing/offer";
import { SHARE_EXTENSION } from "../sharing/shareFile";
import { addFiles } from "./wizard";

function receive(chosen: Chosen[]): void {
  const only = chosen.length === 1 ? chosen[0]! : null;
  const name = only && !("folder" in only) ? nameOf(only) : "";
  if (name.endsWith(`.${BACKUP_EXTENSION}`)) toast("That is a backup. To use it, see Mend from a backup, in Settings.");
  else if (name.endsWith(`.${CARD_EXTENSION}`)) toast("That is a member’s card. Add it under New collaboration.");
  else if (name.endsWith(`.${AGREEMENT_EXTENSION}`))
    toast("That is an agreement. Open it from the menu beside Collaborations.");
  else if (!name.endsWith(`.${SHARE_EXTENSION}`)) void addFiles(chosen);
  else if (only instanceof File) openShare(only);
  // The window is given only the path of a dropped file, and cannot read it.
  else askForShare();
}

/** Files can be dropped anywhere on the workbench. */
export function DropTarget(): ReactNode {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => platform.onFileDrag(setIsOver, receive), []);
  if (!isOver) return null;
  return (
    <div className="drop-zone drop-overlay">
      <Empty icon={FileUp} title="Drop to import" />
    </div>
  );
}
