import "./import.css";
import type { ReactNode } from "react";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { ProgressBar } from "../design/ProgressBar";
import { Annotate } from "./Annotate";
import { ChooseFiles } from "./ChooseFiles";
import { Imported } from "./Imported";
import { closeWizard, useWizard } from "./wizard";

export function ImportWizard(): ReactNode {
  const { isOpen, into, drafts, work, imported, error } = useWizard();
  if (!isOpen) return null;
  const isAnnotating = drafts.length > 0 && !imported;
  return (
    <Dialog
      title="Import"
      description={
        isAnnotating
          ? "Check the types, and say how sensitive each column is."
          : "Files are encrypted on this computer before any site sees them."
      }
      large={isAnnotating}
      holdsWork={isAnnotating}
      onClose={closeWizard}
    >
      {/* It stays mounted under the progress bar, so that a failure returns to the same place. */}
      {isAnnotating && <Annotate drafts={drafts} error={error} hidden={work !== null} />}
      {work && (
        <div className="import-work stack" role="status">
          <ProgressBar progress={work.progress} />
          <Button autoFocus onClick={work.cancel}>
            Cancel
          </Button>
        </div>
      )}
      {imported && <Imported tables={imported} />}
      {!work && drafts.length === 0 && <ChooseFiles into={into} error={error} />}
    </Dialog>
  );
}
