import { useState, type ReactNode } from "react";
import type { NetworkTerms, VertexProgram, VertexSource } from "../../../backend/generated";
import { CountField } from "../../../design/CountField";
import { SelectField } from "../../../design/SelectField";
import type { ReadCard } from "../../cards/read";
import { MemberFields } from "../../terms/MemberFields";
import { Buckets, MOST_DEGREE } from "./Buckets";
import { ownersOf, withCoordinator, withOwner, withoutOwner, type TermsOfNetwork } from "./edits";
import { newSource, offeredBy, sourceOf, type TablesOf } from "./sources";

type MembersProps = {
  terms: TermsOfNetwork;
  program: VertexProgram;
  tablesOf: TablesOf;
  onCard: (card: ReadCard) => void;
  onChange: (terms: TermsOfNetwork) => void;
};

export function MembersForm({ terms, program, tablesOf, onCard, onChange }: MembersProps): ReactNode {
  const { network, members } = terms;
  const { coordinator, collusion, degree, buckets } = network;
  const set = (change: Partial<NetworkTerms>) => onChange({ ...terms, network: { ...network, ...change } });
  // Arrow keys make each member the coordinator in passing, which must not cost it its tables.
  const [setAside, putAside] = useState<VertexSource>();

  function appoint(name: string): void {
    const former = setAside ?? newSource(network, coordinator, program, tablesOf(coordinator));
    putAside(sourceOf(network, name));
    set(withCoordinator(network, name, former));
  }

  function add(card: ReadCard): void {
    onCard(card);
    onChange(withOwner(terms, card.member, newSource(network, card.member.name, program, offeredBy(card))));
  }

  return (
    <>
      <section className="stack">
        <h3>Protection</h3>
        <div className="field-row">
          <SelectField
            label="Coordinator"
            hint="It supplies no data, picks who computes for whom, and must collude with nobody."
            value={coordinator}
            options={members.map(({ name }) => [name, name])}
            onChoose={appoint}
          />
          <CountField
            label="Most members that may collude"
            hint={
              collusion > 0
                ? `Each member’s data is split among ${collusion + 1} members. More is slower.`
                : "At least 1."
            }
            most={99}
            value={collusion || undefined}
            onCount={(collusion = 0) => set({ collusion })}
          />
        </div>
        <CountField
          label="Most neighbours"
          hint="The members that any one deals with. Each sends as if it had this many, so fewer is quicker."
          most={MOST_DEGREE}
          value={degree || undefined}
          onCount={(degree = 0) => set({ degree })}
        />
        <Buckets owners={ownersOf(terms)} usual={degree} buckets={buckets} onChange={(buckets) => set({ buckets })} />
      </section>
      <MemberFields terms={terms} onAdd={add} onRemove={(name) => onChange(withoutOwner(terms, name))} />
    </>
  );
}
