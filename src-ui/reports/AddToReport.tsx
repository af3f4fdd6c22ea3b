import { useState, type ReactNode } from "react";
import type { SavedQuery } from "../backend/generated";
import { ActionDialog } from "../design/ActionDialog";
import { TextField } from "../design/Field";
import { SelectField } from "../design/SelectField";
import { openReport } from "../desk/desk";
import { addQuery, createReport, useReports } from "./api";
import { freeName } from "./edits";

const NEW = "";

export function AddToReport({ saved, onClose }: { saved: SavedQuery; onClose: () => void }): ReactNode {
  const { data: reports = [] } = useReports();
  const [chosen, setChosen] = useState<string | null>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const id = chosen ?? reports.toSorted((a, b) => b.updatedAt - a.updatedAt)[0]?.id ?? NEW;
  const name = typed ?? freeName("Untitled report", reports);

  async function add(): Promise<void> {
    const report = await addQuery(id === NEW ? (await createReport(name.trim())).id : id, saved);
    openReport(report.id, report.name);
  }
  return (
    <ActionDialog
      title="Add to a report"
      description={`${saved.name} becomes a card, as it was last saved.`}
      label="Add"
      disabled={id === NEW && !name.trim()}
      action={add}
      onClose={onClose}
    >
      {reports.length > 0 && (
        <SelectField
          label="Report"
          value={id}
          options={[...reports.map(({ id, name }) => [id, name] as const), [NEW, "A new report"]]}
          onChoose={setChosen}
        />
      )}
      {id === NEW && <TextField label="Name of the report" value={name} onText={setTyped} />}
    </ActionDialog>
  );
}
