import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Printer } from "lucide-react";
import { Tabs } from "radix-ui";
import { useState, type ReactNode } from "react";
import { createPortal, flushSync } from "react-dom";
import { call, platform } from "../../backend/call";
import { fileName } from "../../backend/fileName";
import type { DocumentFormat, ExportPreview } from "../../backend/generated";
import { refresh } from "../../backend/queries";
import { Button } from "../../design/Button";
import { Dialog } from "../../design/Dialog";
import { ErrorNotice, Notice } from "../../design/Notice";
import { Failed, Loading } from "../../design/states";
import { toast } from "../../design/toasts";
import { listed } from "../../design/words";
import { RawHighConsent } from "../../sensitivity/RawHighConsent";
import { DocumentView } from "../document/DocumentView";
import { PaperDocument } from "../document/PaperDocument";
import { receiptsOf } from "../document/receipts";
import { titleOf } from "../document/titles";
import { flushReport } from "../drafts";
import { stopReport, type Values } from "../runs";

const FORMATS: { format: DocumentFormat; label: string; extension: string }[] = [
  { format: "csv", label: "CSV (zip)", extension: "zip" },
  { format: "xlsx", label: "Excel", extension: "xlsx" },
  { format: "html", label: "HTML", extension: "html" },
];

type ExportProps = { report: string; parameters: Values; onClose: () => void };

export function ExportDialog({ report, parameters: opening, onClose }: ExportProps): ReactNode {
  const [parameters] = useState(opening);
  const reply = useQuery({
    queryKey: ["previewExport", report, parameters],
    async queryFn() {
      await flushReport(report);
      return call("previewExport", { report, parameters }).finally(
        () => void refresh("reportState", "sites", "collaborations", "auditLog"),
      );
    },
    // What was confirmed must not change under the analyst.
    staleTime: Infinity,
    gcTime: 0,
  });
  const close = () => {
    if (reply.isFetching) stopReport(report);
    onClose();
  };
  return (
    <Dialog
      large
      title="Export"
      description="This is all that will leave the workspace. Exports are not encrypted."
      onClose={close}
    >
      {reply.data ? (
        <Preview key={reply.data.id} preview={reply.data} />
      ) : reply.isFetching ? (
        <Loading>Running the cards that have no result…</Loading>
      ) : (
        <Failed title="Cannot prepare the export" error={reply.error} retry={() => void reply.refetch()} />
      )}
    </Dialog>
  );
}

function Preview({ preview: { id, document: shown, rawHigh } }: { preview: ExportPreview }): ReactNode {
  const [allowHigh, setAllowHigh] = useState(false);
  const [isOnPaper, setOnPaper] = useState(false);
  const failed = shown.cards.filter(({ content }) => content.kind === "failed").map(titleOf);
  const mayLeave = allowHigh || rawHigh.length === 0;
  const save = useMutation({
    async mutationFn({ format, extension }: (typeof FORMATS)[number]) {
      const write = (path: string | null) => call("exportReport", { preview: id, format, allowHigh, path });
      if (await platform.save(fileName(shown.name, extension), write)) toast("Exported. The file is not encrypted.");
    },
  });
  const printing = useMutation({
    async mutationFn() {
      // Paper is an export too: the engine must allow it and log it. The file is not needed.
      await call("exportReport", { preview: id, format: "html", allowHigh, path: null });
      flushSync(() => setOnPaper(true));
      print();
    },
  });
  return (
    <>
      {failed.length > 0 && (
        <div className="result-warning">
          <Notice tone="warning">
            {listed(failed)} could not be run, and would leave with no figure. Close this to see why.
          </Notice>
        </div>
      )}
      <Tabs.Root className="export-preview fill" defaultValue="document">
        <Tabs.List className="view-tabs" aria-label="What leaves">
          <Tabs.Trigger value="document">Document</Tabs.Trigger>
          <Tabs.Trigger value="receipts">Receipts in full</Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="document">
          <DocumentView shown={shown} />
        </Tabs.Content>
        <Tabs.Content value="receipts" className="full-receipts">
          {receiptsOf(shown).map(({ title, signed, receipt }, at) => (
            <section key={at} className="stack tight">
              <h3>{title}</h3>
              <pre>{JSON.stringify({ ...receipt, signer: signed.signer, signature: signed.signature }, null, 2)}</pre>
            </section>
          ))}
        </Tabs.Content>
      </Tabs.Root>
      {rawHigh.length > 0 && <RawHighConsent places={rawHigh} allowed={allowHigh} onToggle={setAllowHigh} />}
      <div className="dialog-foot">
        <ErrorNotice error={save.error ?? printing.error} />
        <Button icon={Printer} disabled={!mayLeave} onClick={() => printing.mutate()}>
          Print or PDF
        </Button>
        {FORMATS.map((choice) => (
          <Button
            key={choice.format}
            tone={choice.format === "html" ? "primary" : "plain"}
            icon={Download}
            busy={save.isPending && save.variables === choice}
            disabled={!mayLeave}
            onClick={() => save.mutate(choice)}
          >
            {choice.label}
          </Button>
        ))}
      </div>
      {isOnPaper && mayLeave && createPortal(<PaperDocument shown={shown} />, document.body)}
    </>
  );
}
