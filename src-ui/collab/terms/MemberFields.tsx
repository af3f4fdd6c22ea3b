import { useMutation } from "@tanstack/react-query";
import { IdCard, X } from "lucide-react";
import type { ReactNode } from "react";
import type { AgreementTerms, Member } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { IconButton } from "../../design/Button";
import { FileButton } from "../../design/FileButton";
import { ErrorNotice } from "../../design/Notice";
import { readCard, type ReadCard } from "../cards/read";
import { CARD_EXTENSION } from "../files";

type MembersProps = {
  terms: AgreementTerms;
  onAdd: (card: ReadCard) => void;
  onRemove: (name: string) => void;
  /** Only on enclaves has a member anything to set. */
  onMembers?: (members: Member[]) => void;
};

export function MemberFields({ terms: { members, on, network }, onAdd, onRemove, onMembers }: MembersProps): ReactNode {
  const me = useReply("status", {}).data?.identity;
  const add = useMutation({
    async mutationFn(file: File) {
      const card = await readCard(file);
      const same = members.find(({ identity }) => identity === card.member.identity);
      if (same) throw new Error(`That is the card of ${same.name}, who is a member already.`);
      return card;
    },
    onSuccess: onAdd,
  });
  return (
    <section className="stack">
      <h3>Members</h3>
      <table className="sheet compact" aria-label="Members">
        <thead>
          <tr>
            <th>Member</th>
            <th>Identity</th>
            <th colSpan={2}>{on === "enclaves" && "Hide patterns from its own host too"}</th>
          </tr>
        </thead>
        <tbody>
          {members.map((member, at) => (
            <tr key={at}>
              <th scope="row">
                {member.name} {member.identity === me && <span className="muted">(you)</span>}
              </th>
              <td className="mono muted" title={member.identity}>
                {member.identity.slice(0, 16)}…
              </td>
              <td>
                {member.name === network?.coordinator && <span className="chip">coordinator</span>}
                {on === "enclaves" && (
                  <input
                    type="checkbox"
                    aria-label={`Hide patterns from the host of ${member.name}`}
                    title="Its own worker’s host then cannot see which of its rows are equal or larger. Slower."
                    checked={member.oblivious_at_home}
                    onChange={({ target }) =>
                      onMembers?.(members.with(at, { ...member, oblivious_at_home: target.checked }))
                    }
                  />
                )}
              </td>
              <td className="last">
                {member.identity !== me && member.name !== network?.coordinator && (
                  <IconButton icon={X} label={`Remove ${member.name}`} onClick={() => onRemove(member.name)} />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div className="row">
        <FileButton
          icon={IdCard}
          what="Card of a new member"
          accept={`.${CARD_EXTENSION}`}
          busy={add.isPending}
          onFiles={([file]) => file && add.mutate(file)}
        >
          Add a member’s card
        </FileButton>
      </div>
      <ErrorNotice error={add.error} />
    </section>
  );
}
