import { CircleAlert, Files, FileSpreadsheet, LoaderCircle, Plus, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../design/Button";
import { labelOf, type Draft } from "./draft";
import { AddFilesButton, AddFolderButton } from "./AddButtons";
import { setDrafts } from "./wizard";

type FileListProps = { drafts: Draft[]; warned: Draft[]; chosen: Draft; onChoose: (draft: Draft) => void };

function iconOf({ isReading, failure, parts }: Draft, isWarned: boolean): ReactNode {
  if (isReading) return <LoaderCircle className="spinner" />;
  if (failure) return <CircleAlert className="unreadable" aria-label="Cannot be read" />;
  if (isWarned) return <TriangleAlert className="lowered" aria-label="Needs attention" />;
  return parts.length > 1 ? <Files /> : <FileSpreadsheet />;
}

export function FileList({ drafts, warned, chosen, onChoose }: FileListProps): ReactNode {
  return (
    <nav className="import-files" aria-label="Files">
      <ul>
        {drafts.map((draft) => (
          <li key={draft.id}>
            <button
              className="nav-item"
              title={labelOf(draft)}
              aria-current={draft === chosen}
              onClick={() => onChoose(draft)}
            >
              {iconOf(draft, warned.includes(draft))}
              <span className="truncate">{labelOf(draft)}</span>
            </button>
            <IconButton
              icon={X}
              label={`Leave out ${labelOf(draft)}`}
              onClick={() => setDrafts(drafts.filter((other) => other !== draft))}
            />
          </li>
        ))}
      </ul>
      <AddFilesButton tone="quiet" icon={Plus}>
        Add files
      </AddFilesButton>
      <AddFolderButton tone="quiet" icon={Plus}>
        Add a folder
      </AddFolderButton>
    </nav>
  );
}
