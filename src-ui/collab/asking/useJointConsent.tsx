import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { AgreedDisclosure, CardState } from "../../backend/generated";
import { ActionDialog } from "../../design/ActionDialog";
import { toastError } from "../../design/toasts";
import { flushReport } from "../../reports/drafts";
import type { Values } from "../../reports/runs";
import { useCollaborations } from "../api";
import { AgreedSection } from "./AgreedSection";
import { askedOfMembers, JOINT_RUNS_WAIT } from "./joint";

type Consent = {
  /** Goes on at once, unless one of the cards that `needsConsent` would ask a collaboration. */
  ask: (needsConsent: (card: CardState) => boolean, proceed: () => void) => void;
  dialog: ReactNode;
};

/** A report shows no disclosure beside its cards, so what they would cost is put before the analyst first. */
export function useJointConsent(report: string, parameters: Values): Consent {
  const [asking, setAsking] = useState<{ queries: AgreedDisclosure[]; proceed: () => void } | null>(null);
  const hasNone = useCollaborations().data?.length === 0;

  async function ask(needsConsent: (card: CardState) => boolean, proceed: () => void): Promise<void> {
    if (hasNone) return proceed();
    // The state on the screen lags behind a value that has just been typed.
    await flushReport(report);
    const { cards } = await call("reportState", { id: report, parameters });
    const queries = askedOfMembers(cards.filter(needsConsent));
    if (queries.length === 0) proceed();
    else setAsking({ queries, proceed });
  }

  const dialog = asking && (
    <ActionDialog
      title="Ask the members?"
      description={JOINT_RUNS_WAIT}
      label="Run"
      action={() => Promise.resolve(asking.proceed())}
      onClose={() => setAsking(null)}
    >
      <div className="joint-runs" tabIndex={0} role="group" aria-label="Queries to run">
        {asking.queries.map((agreed, at) => (
          <AgreedSection key={at} agreed={agreed} />
        ))}
      </div>
      {asking.queries.filter(({ costs }) => costs.length > 0).length > 1 && (
        <p className="muted">What is left is given for each query alone. Their costs add up.</p>
      )}
    </ActionDialog>
  );
  return { ask: (needsConsent, proceed) => void ask(needsConsent, proceed).catch(toastError), dialog };
}
