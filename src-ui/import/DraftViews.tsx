import { Tabs } from "radix-ui";
import { useState, type ReactNode } from "react";
import { RowTier } from "../padding/RowTier";
import { SensitivityLegend } from "../sensitivity/Sensitivity";
import { ColumnSheet } from "./ColumnSheet";
import type { Draft, Stored } from "./draft";
import { hasOwnPolicy, keepsStored, matchedFile, policyOf, storedOf, withPolicy } from "./request";
import { SampleRows } from "./SampleRows";
import { changeDraft } from "./wizard";

type ViewsProps = {
  draft: Draft;
  tables: Stored[];
  targets: string[];
  isPadded: boolean;
  /** Null under a protection that has no choice of schemes. */
  design: ReactNode;
};

/** A file's columns, first rows and design. The chosen view outlasts a new reading. */
export function DraftViews({ draft, tables, targets, isPadded, design }: ViewsProps): ReactNode {
  const [view, setView] = useState("columns");
  // Choosing such a protection shows its design, which is to be read before anything is uploaded.
  const [hadDesign, setHadDesign] = useState(design !== null);
  if (hadDesign !== (design !== null)) {
    setHadDesign(!hadDesign);
    if (design !== null && !draft.target) setView("design");
    else if (view === "design") setView("columns");
  }
  const file = matchedFile(draft, tables);
  if (!file) return null;
  const policy = policyOf(draft, tables);
  return (
    <Tabs.Root className="draft-views" value={view} onValueChange={setView}>
      <div className="draft-tabs">
        <Tabs.List className="view-tabs" aria-label="Views of the file">
          <Tabs.Trigger value="columns">Columns</Tabs.Trigger>
          <Tabs.Trigger value="rows">First rows</Tabs.Trigger>
          {design && <Tabs.Trigger value="design">Design</Tabs.Trigger>}
        </Tabs.List>
        {view === "rows" ? (
          <p className="muted small">As they are in the file, before their types are applied.</p>
        ) : (
          <PolicyOrigin draft={draft} tables={tables} />
        )}
      </div>
      <Tabs.Content className="draft-view" value="columns">
        <ColumnSheet
          policy={policy}
          targets={targets}
          file={file}
          stored={storedOf(draft, tables)?.policy}
          keepsStored={keepsStored(draft)}
          onChange={(policy) => changeDraft(withPolicy(draft, policy))}
        />
        {(isPadded || policy.rowTier !== undefined) && (
          <fieldset disabled={keepsStored(draft)}>
            <RowTier policy={policy} onChange={(policy) => changeDraft(withPolicy(draft, policy))} />
          </fieldset>
        )}
      </Tabs.Content>
      <Tabs.Content className="draft-view" value="rows">
        <SampleRows file={file} policy={policy} />
      </Tabs.Content>
      {design && (
        <Tabs.Content className="draft-view" value="design">
          {design}
        </Tabs.Content>
      )}
      <SensitivityLegend />
    </Tabs.Root>
  );
}

function PolicyOrigin({ draft, tables }: Pick<ViewsProps, "draft" | "tables">): ReactNode {
  const { target } = draft;
  if (!target) return null;
  return (
    <p className="muted small">
      {keepsStored(draft)
        ? "The table’s columns keep their policy, even if you load another."
        : "The table’s policy carries over, unless you change it here."}{" "}
      {hasOwnPolicy(draft, tables) && (
        <button className="draft-reset" onClick={() => changeDraft({ ...draft, target: { ...target, edited: null } })}>
          Undo my changes
        </button>
      )}
    </p>
  );
}
