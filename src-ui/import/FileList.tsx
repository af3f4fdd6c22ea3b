import { FileSpreadsheet, Plus, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../design/Button";
import type { Draft } from "./draft";
import { AddFilesButton } from "./FileButton";
import { removeDraft } from "./wizard";

type FileListProps = { drafts: Draft[]; warnings: number[]; at: number; onChoose: (at: number) => void };

export function FileList({ drafts, warnings, at, onChoose }: FileListProps): ReactNode {
  return (
    <nav className="import-files" aria-label="Files">
      <ul>
        {drafts.map((draft, index) => (
          <li key={index}>
            <button className="nav-item" aria-current={index === at} onClick={() => onChoose(index)}>
              {warnings[index] ? <TriangleAlert className="lowered" aria-label="Has warnings" /> : <FileSpreadsheet />}
              <span className="truncate">{draft.file.fileName}</span>
            </button>
            <IconButton icon={X} label={`Leave out ${draft.file.fileName}`} onClick={() => removeDraft(draft)} />
          </li>
        ))}
      </ul>
      <AddFilesButton tone="quiet" icon={Plus}>
        Add files
      </AddFilesButton>
    </nav>
  );
}
