import { Copy, Download, FileCode, Play, Printer, Settings2, Square, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Report } from "../backend/generated";
import { useJointConsent } from "../collab/asking/useJointConsent";
import { ActionDialog } from "../design/ActionDialog";
import { Button } from "../design/Button";
import { shortcut } from "../design/keys";
import { Menu } from "../design/Menu";
import { toastError } from "../design/toasts";
import { useShortcut } from "../design/useShortcut";
import { deleteReport, duplicateReport, exportDefinition } from "./api";
import { AddCard } from "./cards/AddCard";
import { useDrafts } from "./drafts";
import { ExportDialog } from "./export/ExportDialog";
import { valueOf } from "./parameters/missing";
import { stopReport, useRuns, useValues, type Values } from "./runs";
import { ReportSettings } from "./settings/ReportSettings";

type BarProps = { report: Report; values: Values; onRun: (() => void) | null };

const SAVING = { saved: "Saved", saving: "Saving…", failed: "Not saved" };

export function ReportBar({ report, values, onRun }: BarProps): ReactNode {
  const [dialog, setDialog] = useState<"settings" | "export" | "definition" | "delete" | null>(null);
  const close = () => setDialog(null);
  const isRunning = useRuns((runs) => runs[report.id] !== undefined);
  const saving = useDrafts((drafts) => drafts[report.id]?.saving.kind ?? "saved");
  const consent = useJointConsent(report.id, values);
  const canExport = report.cards.length > 0 && !isRunning;
  // An export runs the cards that have no result for these values.
  const startExport = () =>
    consent.ask(
      ({ result, outdated }) => outdated || !result,
      () => setDialog("export"),
    );
  useShortcut("Enter", () => onRun?.());

  // A value stays unless its parameter has a new default or type.
  const keepValues = ({ parameters }: Report) => {
    const kept = parameters.map(({ name, kind, default: usual }) => {
      const isSame = report.parameters.some((old) => old.name === name && old.kind === kind && old.default === usual);
      return [name, isSame ? (valueOf(values, name) ?? usual) : usual] as const;
    });
    useValues.setState({ [report.id]: Object.fromEntries(kept) });
  };

  return (
    <header className="report-bar row">
      <h1 className="truncate" onDoubleClick={() => setDialog("settings")}>
        {report.name}
      </h1>
      <span className="report-saving muted small">{SAVING[saving]}</span>
      <AddCard report={report.id} />
      <Button tone="quiet" icon={Settings2} onClick={() => setDialog("settings")}>
        Settings
      </Button>
      <Button tone="quiet" icon={Download} disabled={!canExport} onClick={startExport}>
        Export
      </Button>
      <Menu
        label="Report actions"
        sections={[
          [
            { label: "Duplicate", icon: Copy, run: () => void duplicateReport(report).catch(toastError) },
            { label: "Print", icon: Printer, run: canExport && startExport },
            { label: "Export the definition", icon: FileCode, run: () => setDialog("definition") },
          ],
          [{ label: "Delete", icon: Trash2, run: () => setDialog("delete") }],
        ]}
      />
      {isRunning ? (
        <Button className="report-run" icon={Square} onClick={() => stopReport(report.id)}>
          Stop
        </Button>
      ) : (
        <Button className="report-run" tone="primary" icon={Play} disabled={!onRun} onClick={() => onRun?.()}>
          Run
          <kbd aria-hidden>{shortcut("↵")}</kbd>
        </Button>
      )}

      {consent.dialog}
      {dialog === "settings" && <ReportSettings report={report} onSaved={keepValues} onClose={close} />}
      {dialog === "export" && <ExportDialog report={report.id} parameters={values} onClose={close} />}
      {dialog === "definition" && (
        <ActionDialog
          title="Export the definition"
          description="A plain text file with the report and its saved queries, and no results. It does hold the constants of filters and the defaults of parameters, unencrypted."
          label="Save the file"
          action={() => exportDefinition(report)}
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <ActionDialog
          title={`Delete ${report.name}?`}
          description="Its last results go with it, and its saved queries stay. This cannot be undone."
          label="Delete"
          tone="danger"
          action={() => deleteReport(report)}
          onClose={close}
        />
      )}
    </header>
  );
}
