import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { ErrorNotice } from "../design/Notice";
import { Empty } from "../design/states";
import { AddFilesButton } from "./FileButton";

export function ChooseFiles({ error }: { error: unknown }): ReactNode {
  return (
    <div className="dialog-body stack">
      <div className="drop-zone">
        <Empty
          icon={FileUp}
          title="Drop CSV or Parquet files here"
          actions={<AddFilesButton tone="primary">Choose files</AddFilesButton>}
        >
          Each file becomes a table. Files that are imported together land together, or not at all.
        </Empty>
      </div>
      <ErrorNotice error={error} />
    </div>
  );
}
