import type { ReactNode } from "react";
import type { Summary } from "../backend/generated";
import { Button } from "../design/Button";
import { SummaryView } from "../design/SummaryView";
import { GateForm } from "../workspace/GateForm";

export function Restored({ summary, onDone }: { summary: Summary; onDone: () => void }): ReactNode {
  return (
    <GateForm
      title="Your workspace is back"
      lead="It has the same identity and recovery key as before."
      onSubmit={onDone}
    >
      <SummaryView summary={summary} />
      {summary.warnings.length > 0 && (
        <p className="muted small">
          To catch up later, use Catch up on a site’s page. To restore again, use Mend from a backup, in Settings.
        </p>
      )}
      <Button type="submit" tone="primary" autoFocus>
        Continue
      </Button>
    </GateForm>
  );
}
