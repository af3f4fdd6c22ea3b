import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { ErrorNotice } from "../design/Notice";
import { Empty } from "../design/states";
import { AddFilesButton, AddFolderButton } from "./AddButtons";

export function ChooseFiles({ into, error }: { into: string | null; error: unknown }): ReactNode {
  const actions = (
    <>
      <AddFilesButton tone="primary">Choose files</AddFilesButton>
      <AddFolderButton>Choose a folder</AddFolderButton>
    </>
  );
  return (
    <div className="dialog-body stack">
      <div className="drop-zone">
        <Empty
          icon={FileUp}
          title={into ? `Drop files for ${into} here` : "Drop files or a folder here"}
          actions={actions}
        >
          CSV and other delimited text or JSON, also as .gz or .zst; Excel, Parquet or Arrow. Files that are imported
          together land together, or not at all.
        </Empty>
      </div>
      <ErrorNotice error={error} />
    </div>
  );
}
