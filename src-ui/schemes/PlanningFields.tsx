import "./schemes.css";
import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { LinesField, TextField } from "../design/Field";
import { FileButton } from "../design/FileButton";
import { SelectField } from "../design/SelectField";
import { toastError } from "../design/toasts";
import { budgetFault, type PlanningForm } from "./planning";

type FieldsProps = { form: PlanningForm; onChange: (form: PlanningForm) => void };

/** What schemes are chosen by: the queries to come, and the room that they may take. */
export function PlanningFields({ form, onChange }: FieldsProps): ReactNode {
  const edit = (change: Partial<PlanningForm>) => onChange({ ...form, ...change });
  const open = (file: File) => file.text().then((sql) => edit({ source: "given", sql }), toastError);
  const fault = budgetFault(form);
  return (
    <div className="planning stack tight">
      <div className="planning-choices">
        <SelectField
          label="Workload"
          hint="The queries that should run at the site."
          value={form.source}
          options={[
            ["saved", "Saved queries and history"],
            ["given", "Queries that I paste or open"],
          ]}
          onChoose={(source) => edit({ source })}
        />
        <TextField
          label="Storage budget"
          hint={fault ?? "At most this many times the plain size."}
          inputMode="decimal"
          placeholder="6"
          aria-invalid={fault !== null}
          value={form.budget}
          onText={(budget) => edit({ budget })}
        />
      </div>
      {form.source === "given" && (
        <>
          <LinesField label="Sample queries" mono rows={3} value={form.sql} onText={(sql) => edit({ sql })} />
          <div className="row">
            <p className="muted small">Separate them with semicolons. They are not run, and stay on this computer.</p>
            <FileButton
              className="push"
              tone="quiet"
              icon={FileUp}
              what="Workload file"
              accept=".sql,.txt"
              onFiles={([file]) => file && void open(file)}
            >
              Open SQL
            </FileButton>
          </div>
        </>
      )}
    </div>
  );
}
