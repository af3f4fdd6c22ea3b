import { SlidersHorizontal } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ReadOptions, TableInfo } from "../backend/generated";
import { Button } from "../design/Button";
import { ErrorNotice, Remarks } from "../design/Notice";
import { ProgressBar } from "../design/ProgressBar";
import { byteSize, plural } from "../design/quantities";
import { SelectField } from "../design/SelectField";
import { Changes, CompareOffer } from "./destination/Changes";
import { waitsForLeave, type Comparison } from "./destination/comparisons";
import { Destination } from "./destination/Destination";
import { KeyPicker, ModePicker } from "./destination/ModePicker";
import { currentFile, type Draft, type Target } from "./draft";
import { DraftViews } from "./DraftViews";
import { GroupingOffers } from "./GroupingOffers";
import { Doubts } from "./reading/Doubts";
import { hasReadingOptions, ReadingOptions } from "./reading/ReadingOptions";
import { needsKey, storedOf } from "./request";
import { changeDraft, useWizard } from "./wizard";

type EditorProps = {
  draft: Draft;
  tables: TableInfo[];
  targets: string[];
  comparison: Comparison | undefined;
  isPadded: boolean;
  design: ReactNode;
};

export function DraftEditor({ draft, tables, targets, comparison, isPadded, design }: EditorProps): ReactNode {
  const { drafts, reading, into } = useWizard();
  const { file, target, options, failure, isReading } = draft;
  const current = currentFile(draft);
  const stored = storedOf(draft, tables);
  // A failure opens the options, and they stay open once it is mended.
  const [showsOptions, setShowsOptions] = useState(false);
  if (failure && !showsOptions) setShowsOptions(true);

  const reread = (change: ReadOptions) =>
    changeDraft({ ...draft, options: { ...options, ...change }, isReading: true });
  const retarget = (target: Target) => changeDraft({ ...draft, target });
  // The last comparison's notes stay until the next, so that the columns do not move while they are being edited.
  const [compared, setCompared] = useState(comparison?.table);
  if (!comparison?.isPending && comparison?.table !== compared) setCompared(comparison?.table);
  const notes = new Set([...(current?.notes ?? []), ...((target?.mode && compared?.notes) || [])]);

  return (
    <div className="draft">
      <div className="draft-head">
        {file && <Destination draft={draft} tables={tables} />}
        {file && file.sheets.length > 1 && (
          <SelectField
            label="Sheet"
            value={options.sheet ?? file.sheet ?? ""}
            options={file.sheets.map((sheet) => [sheet, sheet])}
            onChoose={(sheet) =>
              changeDraft({ ...draft, options: { sheet }, target: into ? target : null, isReading: true })
            }
          />
        )}
        <div className="row push">
          {current && (
            <span className="muted">
              {plural(current.rows, "row")} · {plural(current.policy.columns.length, "column")} ·{" "}
              {byteSize(current.bytes)}
            </span>
          )}
          {hasReadingOptions(draft) && (
            <Button
              tone="quiet"
              icon={SlidersHorizontal}
              aria-pressed={showsOptions}
              onClick={() => setShowsOptions(!showsOptions)}
            >
              Reading options
            </Button>
          )}
        </div>
      </div>
      {showsOptions && hasReadingOptions(draft) && <ReadingOptions draft={draft} onChange={reread} />}
      <GroupingOffers drafts={drafts} draft={draft} />
      {isReading ? (
        <div className="import-work late" role="status">
          <ProgressBar progress={reading} />
        </div>
      ) : (
        <ErrorNotice error={failure} />
      )}
      <Doubts draft={draft} tables={tables} onAnswer={reread} />
      {current && target && stored && (
        <>
          <ModePicker target={target} stored={stored} onChange={retarget} />
          {needsKey(draft, tables) && <KeyPicker target={target} stored={stored} onChange={retarget} />}
          {waitsForLeave(target, stored) && (
            <CompareOffer stored={stored} onCompare={() => retarget({ ...target, mayCompare: true })} />
          )}
          {comparison && <Changes comparison={comparison} target={target} />}
        </>
      )}
      {notes.size > 0 && (
        <div className="draft-notes" tabIndex={0} role="note" aria-busy={comparison?.isPending}>
          <Remarks tone="info" sentences={[[...notes].join(" ")]} />
        </div>
      )}
      <DraftViews draft={draft} tables={tables} targets={targets} isPadded={isPadded} design={design} />
    </div>
  );
}
