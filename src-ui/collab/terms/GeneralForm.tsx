import type { ReactNode } from "react";
import type { AgreementTerms, Enclaves } from "../../backend/generated";
import { Choices } from "../../design/Choices";
import { Checkbox } from "../../design/Field";
import { Notice } from "../../design/Notice";
import { namesOf, withMember, withMethod, withoutMember } from "./edits";
import { ListField, MembersField } from "./fields";
import { MemberFields } from "./MemberFields";
import { RuleFields } from "./RuleFields";

const METHODS = [
  ["enclaves", "On enclaves", "Trusts the hardware of each member’s worker. Quicker."],
  ["shares", "On shares", "Trusts that no two of three members collude. Needs no special hardware."],
] as const;

export type FormProps = { terms: AgreementTerms; onChange: (terms: AgreementTerms) => void };

export function GeneralForm({ terms, onChange }: FormProps): ReactNode {
  return (
    <>
      <section className="stack">
        <h3>Protection</h3>
        <Choices label="Method" value={terms.on} options={METHODS} onChoose={(on) => onChange(withMethod(terms, on))} />
        {terms.on === "shares" ? (
          <MembersField
            label="The three members whose workers hold the shares"
            all={namesOf(terms.members)}
            value={terms.parties}
            onChange={(parties) => onChange({ ...terms, parties })}
          />
        ) : (
          <EnclaveFields enclaves={terms.enclaves} onChange={(enclaves) => onChange({ ...terms, enclaves })} />
        )}
      </section>
      <MemberFields
        terms={terms}
        onAdd={({ member, tables }) => onChange(withMember(terms, member, tables))}
        onRemove={(name) => onChange(withoutMember(terms, name))}
        onMembers={(members) => onChange({ ...terms, members })}
      />
      <section className="stack">
        <h3>Answers</h3>
        <RuleFields
          label="Usual rule, for new queries"
          rule={terms.rule}
          onChange={(rule) => onChange({ ...terms, rule })}
        />
      </section>
    </>
  );
}

function EnclaveFields({
  enclaves,
  onChange,
}: {
  enclaves: Enclaves;
  onChange: (enclaves: Enclaves) => void;
}): ReactNode {
  return (
    <>
      <Checkbox
        checked={enclaves.allow_simulated}
        onToggle={(allow_simulated) => onChange({ ...enclaves, allow_simulated })}
      >
        Allow simulated enclaves
      </Checkbox>
      {enclaves.allow_simulated ? (
        <Notice tone="warning">
          Each member’s administrator could then read the others’ rows. Use it only for trials.
        </Notice>
      ) : (
        <ListField
          label="Measurements that a worker may have"
          hint="One on each line, as a site’s page shows them."
          mono
          value={enclaves.measurements}
          onChange={(measurements) => onChange({ ...enclaves, measurements })}
        />
      )}
    </>
  );
}
