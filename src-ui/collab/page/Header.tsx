import { useMutation } from "@tanstack/react-query";
import { Download, LogOut, Pencil, RefreshCw, Send, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import type { CollaborationInfo } from "../../backend/generated";
import { ActionDialog } from "../../design/ActionDialog";
import { Button } from "../../design/Button";
import { Menu } from "../../design/Menu";
import { ErrorNotice, Notice } from "../../design/Notice";
import { listed } from "../../design/words";
import { collaborationSubject, useIsBusy } from "../../tasks/tasks";
import { exportAgreement, forget, perform, showDrafted } from "../api";
import { useReading } from "../reading";
import { syncNow } from "../sync";
import { TermsEditor } from "../terms/TermsEditor";
import { STATES } from "../words";

const MOST_NAMED = 10;

export function Header({ collaboration }: { collaboration: CollaborationInfo }): ReactNode {
  const { id, name, me, members, on, state, line, remedy, agreements } = collaboration;
  const [asking, setAsking] = useState<"withdraw" | "forget" | null>(null);
  const isBusy = useIsBusy(collaborationSubject(name));
  const hasLeft = state === "withdrawn";
  const named =
    members.length > MOST_NAMED
      ? [`${me} (you)`, `${members.length - 1} others`]
      : members.map((own) => (own === me ? `${own} (you)` : own));
  const hasSigned = agreements.some(({ signatures }) =>
    signatures.some(({ isMe, stance }) => isMe && stance === "signed"),
  );

  const work = {
    sync: () => syncNow(id),
    send: () => perform(collaboration, call("sendAgreement", { collaboration: id })),
    export: () => exportAgreement(collaboration),
    remedy: () => showDrafted(call("draftWithoutWithdrawn", { collaboration: id })),
  };
  const act = useMutation({ mutationFn: (what: keyof typeof work) => work[what]() });
  const isDoing = (what: keyof typeof work) => act.isPending && act.variables === what;
  // From the version in view, so that an amendment need not carry on a proposal that was declined.
  const amend = useMutation({
    mutationFn() {
      const read = agreements.find(({ digest }) => digest === useReading.getState().agreement);
      const from = read ?? agreements.find(({ isInForce }) => isInForce);
      return call("agreement", { collaboration: id, agreement: from?.digest ?? null });
    },
  });

  return (
    <>
      <div className="stack tight">
        <fieldset className="row" disabled={isBusy}>
          <h1 className="truncate">{name}</h1>
          <span className={`chip ${STATES[state].tone}`}>{STATES[state].label}</span>
          <Button className="push" icon={RefreshCw} busy={isDoing("sync")} onClick={() => act.mutate("sync")}>
            Sync
          </Button>
          {!hasLeft && (
            <>
              <Button
                icon={Send}
                title="Leave the agreement at the other members’ workers"
                busy={isDoing("send")}
                onClick={() => act.mutate("send")}
              >
                Send
              </Button>
              <Button icon={Pencil} busy={amend.isPending} onClick={() => amend.mutate()}>
                Amend
              </Button>
            </>
          )}
          <Menu
            label="More for this collaboration"
            sections={[
              [{ label: "Export the agreement", icon: Download, run: () => act.mutate("export") }],
              [
                { label: "Withdraw", icon: LogOut, run: !hasLeft && (() => setAsking("withdraw")) },
                { label: "Forget", icon: Trash2, run: (hasLeft || !hasSigned) && (() => setAsking("forget")) },
              ],
            ]}
          />
        </fieldset>
        <p>
          {line}{" "}
          <span className="muted">
            {listed(named)}, {on === "graph" ? "over a network" : `on ${on}`}.
          </span>
        </p>
      </div>
      {remedy && (
        <Notice tone="info">
          <div className="row">
            <span>{remedy}</span>
            <Button busy={isDoing("remedy")} onClick={() => act.mutate("remedy")}>
              Draft that amendment
            </Button>
          </div>
        </Notice>
      )}
      <ErrorNotice error={amend.error ?? act.error} />
      {amend.data && <TermsEditor start={amend.data.terms} collaboration={id} onClose={amend.reset} />}
      {asking === "withdraw" && (
        <ActionDialog
          title={`Withdraw from ${name}?`}
          description="Every run stops, for all members, and the workers delete your rows. Answers that were given stay with their recipients. This cannot be undone."
          label="Withdraw"
          tone="danger"
          action={() => perform(collaboration, call("withdraw", { collaboration: id }))}
          onClose={() => setAsking(null)}
        />
      )}
      {asking === "forget" && (
        <ActionDialog
          title={`Forget ${name}?`}
          description="This workspace deletes its copies of the agreement and of the audit log. The other members keep theirs."
          label="Forget"
          tone="danger"
          action={() => forget(collaboration)}
          onClose={() => setAsking(null)}
        />
      )}
    </>
  );
}
