import { Signature } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { AgreementInfo, CollaborationInfo, NetworkTerms } from "../../backend/generated";
import { sameName } from "../../backend/names";
import { withoutFlags } from "../../backend/sentences";
import { ActionDialog } from "../../design/ActionDialog";
import { Button } from "../../design/Button";
import { LinesField } from "../../design/Field";
import { Notice } from "../../design/Notice";
import { withCode } from "../../design/withCode";
import { collaborationSubject, useIsBusy } from "../../tasks/tasks";
import { perform, sign } from "../api";
import { useReading } from "../reading";

const MOST_REASON_LETTERS = 1000;

type DecisionProps = {
  collaboration: CollaborationInfo;
  info: AgreementInfo;
  network?: NetworkTerms;
  objections: string[];
};

/** By what the member brings: what has been checked, and what a signature lets its worker do. */
const ROLES = {
  rows: [
    "This workspace has checked its plans, and your tables’ policies allow it.",
    "answers its queries with your rows",
  ],
  vertex: [
    "Your tables have the columns that it names.",
    "takes part in its runs with your figures and edges, which it can read",
  ],
  coordinator: ["You coordinate, and supply no table.", "picks who computes for whom in each run"],
} as const;

/** Signing or declining, while that is still to be done. It stays in view as the agreement scrolls. */
export function Decision({ collaboration, info, network, objections }: DecisionProps): ReactNode {
  const { digest, version, signatures } = info;
  const [asking, setAsking] = useState<"sign" | "decline" | null>(null);
  const [reason, setReason] = useState("");
  const isBusy = useIsBusy(collaborationSubject(collaboration.name));
  const { stance, member = "" } = signatures.find(({ isMe }) => isMe) ?? {};
  if (stance !== "waiting" && stance !== "declined") return null;

  const role = !network ? "rows" : sameName(network.coordinator, member) ? "coordinator" : "vertex";
  const [checked, work] = ROLES[role];
  const decline = () => call("declineAgreement", { collaboration: collaboration.id, agreement: digest, reason });
  return (
    <section className="decision stack tight" aria-label="Your decision">
      {objections.length > 0 && (
        <Notice tone="error">
          <strong>You cannot sign it as it is.</strong>
          {objections.map((objection, at) => (
            <p key={at}>{withCode(withoutFlags(objection))}</p>
          ))}
        </Notice>
      )}
      <fieldset className="row" disabled={isBusy}>
        <p className="muted">{stance === "declined" ? "You have declined it." : objections.length === 0 && checked}</p>
        <span className="push" />
        {role === "vertex" && (
          <Button tone="quiet" onClick={() => useReading.setState({ view: "tables" })}>
            See your neighbourhood
          </Button>
        )}
        <Button disabled={stance === "declined"} onClick={() => setAsking("decline")}>
          Decline
        </Button>
        <Button tone="primary" icon={Signature} disabled={objections.length > 0} onClick={() => setAsking("sign")}>
          Sign version {version}
        </Button>
      </fieldset>
      {asking === "sign" && (
        <ActionDialog
          title={`Sign version ${version} of ${collaboration.name}?`}
          description={`Once all have signed, your worker ${work}, even while you are away. A signature stands until you withdraw.`}
          label="Sign"
          action={() => Promise.resolve(sign(collaboration, digest))}
          onClose={() => setAsking(null)}
        />
      )}
      {asking === "decline" && (
        <ActionDialog
          title={`Decline version ${version}?`}
          description="It cannot come into force without your signature. Any member can draft another."
          label="Decline"
          tone="danger"
          action={() => perform(collaboration, decline())}
          onClose={() => setAsking(null)}
        >
          <LinesField
            label="Reason"
            hint="Every member sees it."
            rows={3}
            maxLength={MOST_REASON_LETTERS}
            value={reason}
            onText={setReason}
          />
        </ActionDialog>
      )}
    </section>
  );
}
