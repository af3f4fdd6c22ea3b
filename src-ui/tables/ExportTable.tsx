import { useState, type ReactNode } from "react";
import { call, platform } from "../backend/call";
import { fileName } from "../backend/fileName";
import type { ExportFormat } from "../backend/generated";
import { ActionDialog } from "../design/ActionDialog";
import { plural } from "../design/quantities";
import { SelectField } from "../design/SelectField";
import { toast } from "../design/toasts";
import { FORMATS } from "../results/formats";
import { RawHighConsent } from "../sensitivity/RawHighConsent";
import type { TableDialogProps } from "./dialogs";

export function ExportTable({ table: { name, rows, policy }, onClose }: TableDialogProps): ReactNode {
  const [format, setFormat] = useState<ExportFormat>("parquet");
  const [allowed, setAllowed] = useState(false);
  const high = policy.columns.filter(({ sensitivity }) => sensitivity === "high").map((column) => column.name);

  async function save(): Promise<void> {
    const extension = FORMATS.find((choice) => choice.format === format)?.extension ?? format;
    const write = (path: string | null) => call("exportTable", { table: name, format, path });
    if (await platform.save(fileName(name, extension), write)) toast("Exported. The file is not encrypted.");
  }

  return (
    <ActionDialog
      title={`Export ${name}`}
      description={`Every column of its ${plural(rows, "row")}, in a file that is not encrypted.`}
      label="Export"
      disabled={high.length > 0 && !allowed}
      action={save}
      onClose={onClose}
    >
      <SelectField
        label="Format"
        value={format}
        options={FORMATS.map(({ format, label }) => [format, label])}
        onChoose={setFormat}
      />
      {high.length > 0 && <RawHighConsent places={high} allowed={allowed} onToggle={setAllowed} />}
    </ActionDialog>
  );
}
