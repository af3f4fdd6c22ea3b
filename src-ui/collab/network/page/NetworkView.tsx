import "../network.css";
import { EyeOff, Upload } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { CollaborationInfo, CollaborationTable } from "../../../backend/generated";
import { sameName } from "../../../backend/names";
import { useReply } from "../../../backend/queries";
import { ActionDialog } from "../../../design/ActionDialog";
import { Button } from "../../../design/Button";
import { Empty, Loaded } from "../../../design/states";
import { dismissToast } from "../../../design/toasts";
import { collaborationSubject, useIsBusy } from "../../../tasks/tasks";
import { publish } from "../../api";
import { BudgetCell, MemberCell, VersionCell } from "../../page/contributionCells";
import { PERIODS } from "../../words";
import { useProgram } from "../programs";
import { OwnVertex } from "./OwnVertex";

type ViewProps = { collaboration: CollaborationInfo };

export function NetworkView({ collaboration }: ViewProps): ReactNode {
  const { id, agreements, tables } = collaboration;
  // The engine reads a neighbourhood under the latest agreement, so that it can be checked before that is signed.
  const latest = useReply("agreement", { collaboration: id, agreement: agreements.at(-1)!.digest });
  const program = useProgram(latest.data?.terms.network?.program);
  const table = tables[0]!;
  return (
    <div className="stack roomy">
      <Loaded reply={latest} what="the agreement">
        {({ terms, info }) => {
          const me = info.signatures.find(({ isMe }) => isMe)?.member ?? "";
          const source = terms.network?.sources.find(({ member }) => sameName(member, me));
          if (!source) {
            return (
              <Empty icon={EyeOff} title="You coordinate, and supply no data">
                You pick who computes for whom, and are shown no edge and no amount. Each other member sees only its own
                neighbourhood here.
              </Empty>
            );
          }
          return (
            <section className="stack tight" aria-label="Your neighbourhood">
              <div className="row">
                <h2>Your neighbourhood</h2>
                <Publish collaboration={collaboration} table={table} />
              </div>
              {program && <OwnVertex collaboration={collaboration} program={program} source={source} />}
            </section>
          );
        }}
      </Loaded>
      <section className="stack tight">
        <h2>Members that supply data</h2>
        <table className="sheet" aria-label="Versions and budgets">
          <thead>
            <tr>
              <th>Member</th>
              <th>Version</th>
              <th>Privacy budget</th>
            </tr>
          </thead>
          <tbody>
            {table.contributions.map((own) => (
              <tr key={own.member}>
                <MemberCell {...own} />
                <VersionCell {...own} />
                <BudgetCell table={table.name} own={own} />
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </div>
  );
}

function Publish({ collaboration, table }: ViewProps & { table: CollaborationTable }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const isBusy = useIsBusy(collaborationSubject(collaboration.name));
  const mine = table.contributions.find(({ isMine }) => isMine);
  if (!mine || collaboration.state === "withdrawn") return null;
  const { version, updates, mayPublish } = mine;
  const whyNot =
    version === null
      ? "They are first published when you sign."
      : updates === "never"
        ? "The agreement fixes them."
        : `The agreement lets you publish ${PERIODS[updates]}.`;

  function start(): void {
    // A sync's warning of a dispute stays up, and would outlast its mending.
    dismissToast();
    publish(collaboration, table);
  }

  return (
    <div className="row push">
      {!mayPublish && <span className="muted small">{whyNot}</span>}
      <Button icon={Upload} disabled={!mayPublish || isBusy} onClick={() => setAsking(true)}>
        Publish my tables
      </Button>
      {isAsking && (
        <ActionDialog
          title="Publish your figures and edges?"
          description="Your two tables, as they are now, take the place of the version that you last published. They go to your own worker, which can read them. All members see that you have published, and each must publish this version too before a run."
          label="Publish"
          action={() => Promise.resolve(start())}
          onClose={() => setAsking(false)}
        />
      )}
    </div>
  );
}
