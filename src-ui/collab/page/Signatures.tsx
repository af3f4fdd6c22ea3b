import type { ReactNode } from "react";
import type { MemberStance, Stance } from "../../backend/generated";

const STANCES: Record<Stance, { label: string; tone: string }> = {
  waiting: { label: "Not yet signed", tone: "" },
  signed: { label: "Signed", tone: "good" },
  declined: { label: "Declined", tone: "warning" },
  withdrawn: { label: "Withdrawn", tone: "warning" },
};

export function Signatures({ signatures }: { signatures: MemberStance[] }): ReactNode {
  return (
    <div className="stack tight">
      <table className="sheet signatures" aria-label="Signatures">
        <thead>
          <tr>
            <th>Member</th>
            <th>Signature</th>
            <th>Identity</th>
          </tr>
        </thead>
        <tbody>
          {signatures.map(({ member, identity, isMe, stance, reason }) => (
            <tr key={identity}>
              <th scope="row">
                {member} {isMe && <span className="muted">(you)</span>}
              </th>
              <td>
                <span className={`chip ${STANCES[stance].tone}`}>{STANCES[stance].label}</span>{" "}
                {reason && <q>{reason}</q>}
              </td>
              <td className="mono muted">{identity}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="muted small">
        Anyone can put any name on a card. Check each identity with its member, who finds it in Settings.
      </p>
    </div>
  );
}
