import { FileKey } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { FileButton } from "../design/FileButton";
import { ErrorNotice } from "../design/Notice";
import { AcceptShare } from "./AcceptShare";
import { closeShare, openShare, useOpening } from "./offer";
import { OwnIdentity } from "./OwnIdentity";
import { SHARE_EXTENSION } from "./shareFile";

export function OpenShare(): ReactNode {
  const { isOpen, opened, error } = useOpening();
  if (!isOpen) return null;
  if (opened) return <AcceptShare {...opened} onClose={closeShare} />;
  return (
    <Dialog
      title="Open a share file"
      description="A colleague’s table, to query read-only at their site."
      onClose={closeShare}
    >
      <div className="dialog-body stack">
        <p>
          No file yet? Send your identity to the table’s owner, who makes the file for it, and to the site’s
          administrator, who puts it on the worker’s allow-list.
        </p>
        <OwnIdentity />
        <ErrorNotice error={error} />
      </div>
      <div className="dialog-foot">
        <Button onClick={closeShare}>Cancel</Button>
        <FileButton
          tone="primary"
          icon={FileKey}
          what="Share file"
          accept={`.${SHARE_EXTENSION}`}
          autoFocus
          onFiles={([file]) => file && openShare(file)}
        >
          Choose a file
        </FileButton>
      </div>
    </Dialog>
  );
}
