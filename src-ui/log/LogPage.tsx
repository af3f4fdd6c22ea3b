import "./log.css";
import { useMutation } from "@tanstack/react-query";
import { Download, FileCheck, ListChecks } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call, platform } from "../backend/call";
import type { EventKind } from "../backend/generated";
import { refresh } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Button } from "../design/Button";
import { FileButton } from "../design/FileButton";
import { ErrorNotice, Notice } from "../design/Notice";
import { SummaryView } from "../design/SummaryView";
import { toast } from "../design/toasts";
import { toggled } from "../design/toggled";
import { Entries } from "./Entries";
import { EVERY_KIND, KINDS } from "./kinds";

async function exportLog(): Promise<void> {
  if (await platform.save("hadal-log.jsonl", (path) => call("exportLog", { path }))) toast("Exported the log.");
  await refresh("log");
}

export function LogPage(): ReactNode {
  const [kinds, setKinds] = useState<EventKind[]>([]);
  const [exporting, setExporting] = useState(false);
  const verify = useMutation({
    mutationFn: async (earlier: File | null) => call("verifyLog", { export: earlier && (await earlier.text()) }),
  });
  const toggle = (kind: EventKind) => setKinds(toggled(kinds, kind, !kinds.includes(kind)));

  return (
    <div className="page stack">
      <div className="stack tight">
        <div className="row">
          <h1>Log</h1>
          <Button className="push" icon={ListChecks} busy={verify.isPending} onClick={() => verify.mutate(null)}>
            Verify
          </Button>
          <FileButton
            what="Earlier export"
            accept=".jsonl"
            icon={FileCheck}
            disabled={verify.isPending}
            onFiles={([file]) => file && verify.mutate(file)}
          >
            Verify against an export
          </FileButton>
          <Button icon={Download} onClick={() => setExporting(true)}>
            Export the log
          </Button>
        </div>
        <p className="muted">What this workspace has done. Each entry is chained to the one before it.</p>
      </div>
      <ErrorNotice error={verify.error} />
      {verify.data && <SummaryView summary={verify.data} />}
      <div className="log-kinds" role="group" aria-label="Kinds of entry">
        <Button tone="quiet" aria-pressed={kinds.length === 0} onClick={() => setKinds([])}>
          All
        </Button>
        {EVERY_KIND.map((kind) => (
          <Button
            key={kind}
            tone="quiet"
            icon={KINDS[kind].icon}
            aria-pressed={kinds.includes(kind)}
            onClick={() => toggle(kind)}
          >
            {KINDS[kind].label}
          </Button>
        ))}
      </div>
      <div>
        <Entries kinds={kinds} />
      </div>
      {exporting && (
        <ActionDialog
          title="Export the log"
          description="Every entry, signed, as JSON Lines. Keep it elsewhere, and it can later show whether the log was cut short or rewritten."
          label="Export"
          action={exportLog}
          onClose={() => setExporting(false)}
        >
          <Notice tone="warning">The file is not encrypted. Whoever has it can read all that this page shows.</Notice>
        </ActionDialog>
      )}
    </div>
  );
}
