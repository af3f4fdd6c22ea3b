import type { ReactNode } from "react";
import { messageOf } from "../backend/failure";
import type { Report } from "../backend/generated";
import { refresh } from "../backend/queries";
import { Button } from "../design/Button";
import { Notice } from "../design/Notice";
import { toastError } from "../design/toasts";
import { duplicateReport } from "./api";
import { discardDraft, useDrafts } from "./drafts";

export function SaveFailure({ report }: { report: Report }): ReactNode {
  const saving = useDrafts((drafts) => drafts[report.id]?.saving);
  if (saving?.kind !== "failed") return null;
  const discard = () => {
    discardDraft(report.id);
    void refresh("reports", "reportState");
  };
  return (
    <Notice tone="error">
      <div className="row">
        Your changes are not saved. {messageOf(saving.error)}
        <Button onClick={() => void duplicateReport(report).then(discard, toastError)}>Save them as a copy</Button>
        <Button onClick={discard}>Discard them</Button>
      </div>
    </Notice>
  );
}
