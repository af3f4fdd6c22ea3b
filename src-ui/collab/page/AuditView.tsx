import "../../log/log.css";
import { Ban, FileSignature, LogOut, Play, Repeat, ScrollText, Upload, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Audit, AuditEntry, AuditKind } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { Button } from "../../design/Button";
import { Notice, Remarks } from "../../design/Notice";
import { Empty, Loaded } from "../../design/states";
import { EntryCells } from "../../log/EntryCells";

const BATCH = 100;

const KINDS: Record<AuditKind, { label: string; icon: LucideIcon }> = {
  agreement: { label: "Agreement", icon: FileSignature },
  publication: { label: "Publication", icon: Upload },
  run: { label: "Run", icon: Play },
  repeat: { label: "Repeat", icon: Repeat },
  refusal: { label: "Refusal", icon: Ban },
  withdrawal: { label: "Withdrawal", icon: LogOut },
};

/** Shown above every view, so that nobody has to look for them. */
export function AuditFaults({ id }: { id: string }): ReactNode {
  const faults = useReply("auditLog", { collaboration: id }).data?.faults ?? [];
  return faults.length > 0 && <Remarks tone="error" sentences={["The audit log does not verify.", ...faults]} />;
}

export function AuditView({ id }: { id: string }): ReactNode {
  return (
    <Loaded reply={useReply("auditLog", { collaboration: id })} what="the audit log">
      {(audit) => <Entries {...audit} />}
    </Loaded>
  );
}

function Entries({ entries, faults }: Audit): ReactNode {
  const [shown, setShown] = useState(BATCH);
  if (entries.length === 0) {
    return (
      <Empty icon={ScrollText} title="Nothing is logged yet">
        Once you have signed, your worker keeps who ran what, when, on which versions and at what cost.
      </Empty>
    );
  }
  return (
    <div className="stack">
      {faults.length === 0 && (
        <Notice tone="good">
          Verified: this copy is in order, and its signatures hold. It is as of the last sync.
        </Notice>
      )}
      <table className="sheet log" aria-label="Audit log">
        <thead>
          <tr>
            <th>No.</th>
            <th>When</th>
            <th>Kind</th>
            <th>Member</th>
            <th>What</th>
          </tr>
        </thead>
        <tbody>
          {entries
            .slice(-shown)
            .reverse()
            .map((entry, at) => (
              <Entry key={at} {...entry} />
            ))}
        </tbody>
      </table>
      {entries.length > shown && <Button onClick={() => setShown(shown + BATCH)}>Show earlier entries</Button>}
    </div>
  );
}

function Entry({ number, at, kind, member, text, run, versions, cost }: AuditEntry): ReactNode {
  return (
    <tr>
      <EntryCells number={number} at={at} kind={KINDS[kind]} />
      <td>{member}</td>
      <td className="log-text">
        {text}
        {cost && <p>It spent {cost}.</p>}
        {run && (
          <details className="folded small">
            <summary>Details</summary>
            {versions.map((version) => (
              <p key={version}>{version}</p>
            ))}
            <code>{run}</code>
          </details>
        )}
      </td>
    </tr>
  );
}
