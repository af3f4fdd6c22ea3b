import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { Field, TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { byteSize, plural } from "../design/quantities";
import { SensitivityLegend } from "../sensitivity/Sensitivity";
import { ColumnSheet } from "./ColumnSheet";
import { existing, keptPolicy, type Draft, type Stored } from "./draft";
import { SampleRows } from "./SampleRows";

type EditorProps = {
  draft: Draft;
  tables: Stored[];
  targets: string[];
  onRename: (table: string) => void;
  onChange: (draft: Draft) => void;
};

export function DraftEditor({ draft, tables, targets, onRename, onChange }: EditorProps): ReactNode {
  const { file } = draft;
  const kept = keptPolicy(draft, tables);
  const shown = kept ? { ...draft, policy: kept } : draft;
  return (
    <Tabs.Root className="draft fill" defaultValue="columns">
      <div className="draft-head">
        <TextField label="Table name" value={draft.table} onText={onRename} />
        {existing(draft, tables) && (
          <Field label="This table exists">
            {(control) => (
              <select
                className="input"
                {...control}
                value={draft.ifExists ?? ""}
                onChange={(event) => onChange({ ...draft, ifExists: event.target.value as Draft["ifExists"] })}
              >
                <option value="" disabled>
                  Choose what to do
                </option>
                <option value="append">Append to its rows</option>
                <option value="replace">Replace its rows</option>
                <option value="replaceWithPolicy">Replace its rows and its policy</option>
              </select>
            )}
          </Field>
        )}
        <span className="push muted">
          {plural(file.rows, "row")} · {plural(file.policy.columns.length, "column")} · {byteSize(file.bytes)}
        </span>
      </div>
      {file.notes.length > 0 && (
        <div className="draft-notes" tabIndex={0} role="note">
          <Notice tone="info">{file.notes.join("\n")}</Notice>
        </div>
      )}
      <Tabs.List className="view-tabs" aria-label="Views of the file">
        <Tabs.Trigger value="columns">{kept ? "Stored policy" : "Columns"}</Tabs.Trigger>
        <Tabs.Trigger value="rows">First rows</Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content className="draft-view" value="columns">
        <fieldset disabled={kept !== undefined}>
          <ColumnSheet draft={shown} targets={targets} onChange={onChange} />
        </fieldset>
      </Tabs.Content>
      <Tabs.Content className="draft-view" value="rows">
        <SampleRows draft={shown} />
      </Tabs.Content>
      <SensitivityLegend />
    </Tabs.Root>
  );
}
