import { FileUp } from "lucide-react";
import { useState, type ReactNode } from "react";
import { ActionDialog } from "../design/ActionDialog";
import { Checkbox } from "../design/Field";
import { FileButton } from "../design/FileButton";
import { importDefinition } from "./api";

export function ImportReport({ onClose }: { onClose: () => void }): ReactNode {
  const [file, setFile] = useState<File>();
  const [replace, setReplace] = useState(false);
  return (
    <ActionDialog
      title="Import a report"
      description="From a definition that Hadal exported. It brings its saved queries, and nothing runs until you run it."
      label="Import"
      disabled={!file}
      action={async () => file && importDefinition(file, replace)}
      onClose={onClose}
    >
      <div className="row">
        <FileButton what="Definition to import" accept=".toml" icon={FileUp} onFiles={([chosen]) => setFile(chosen)}>
          Choose a file
        </FileButton>
        <span className="truncate">{file?.name}</span>
      </div>
      <Checkbox checked={replace} onToggle={setReplace}>
        Replace a report of the same name
      </Checkbox>
    </ActionDialog>
  );
}
