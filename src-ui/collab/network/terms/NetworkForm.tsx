import "../network.css";
import { Plus, ShieldCheck, Sigma, Table2, Waypoints } from "lucide-react";
import type { ReactNode } from "react";
import type { NetworkTerms } from "../../../backend/generated";
import { useReply } from "../../../backend/queries";
import type { ReadCard } from "../../cards/read";
import { PartLink, type Part } from "../../terms/PartLink";
import { useProgram } from "../programs";
import { useOwnTables } from "../useOwnTables";
import { newQuestion, ownersOf, type TermsOfNetwork } from "./edits";
import { MembersForm } from "./MembersForm";
import { ProgramForm } from "./ProgramForm";
import { QuestionForm } from "./QuestionForm";
import { lackOf, offeredBy, sourceOf, type TablesOf } from "./sources";
import { SourcesForm } from "./SourcesForm";

type NetworkProps = {
  terms: TermsOfNetwork;
  cards: ReadCard[];
  part: Part;
  onCard: (card: ReadCard) => void;
  onPart: (part: Part) => void;
  onChange: (terms: TermsOfNetwork) => void;
};

export function NetworkForm({ terms, cards, part, onCard, onPart, onChange }: NetworkProps): ReactNode {
  const { network, members } = terms;
  const { questions } = network;
  const [program, ownTables, me] = [useProgram(network.program), useOwnTables(), useReply("status", {}).data?.identity];
  const question = questions[part.query ?? -1];
  const page = question ? null : (part.page ?? "program");
  const set = (change: Partial<NetworkTerms>) => onChange({ ...terms, network: { ...network, ...change } });

  const tablesOf: TablesOf = (member) => {
    const identity = members.find(({ name }) => name === member)?.identity;
    const card = cards.findLast((own) => own.member.identity === identity);
    const tables = identity === me ? ownTables : card && offeredBy(card);
    return tables?.length ? tables : undefined;
  };
  const lacking = ownersOf(terms).filter((own) => program && lackOf(sourceOf(network, own), program, tablesOf(own)));

  function addQuestion(): void {
    set({ questions: [...questions, newQuestion(network, program)] });
    onPart({ query: questions.length });
  }

  function form(): ReactNode {
    if (!program || page === "program") return <ProgramForm network={network} program={program} onChange={set} />;
    if (page === "sources") return <SourcesForm terms={terms} program={program} tablesOf={tablesOf} onChange={set} />;
    if (!question)
      return <MembersForm terms={terms} program={program} tablesOf={tablesOf} onCard={onCard} onChange={onChange} />;
    const at = questions.indexOf(question);
    const remove = () => {
      set({ questions: questions.toSpliced(at, 1) });
      onPart({});
    };
    return (
      <QuestionForm
        terms={terms}
        program={program}
        question={question}
        onChange={(change) => set({ questions: questions.with(at, { ...question, ...change }) })}
        onRemove={remove}
      />
    );
  }

  const link = (own: Part["page"]) => ({ isCurrent: page === own, onClick: () => onPart({ page: own }) });
  return (
    <>
      <nav className="terms-parts" aria-label="Parts of the terms">
        <PartLink icon={Waypoints} name="Program" {...link("program")} />
        <PartLink icon={ShieldCheck} name="Members" {...link("members")} />
        <PartLink
          icon={Table2}
          name="Their tables"
          note={lacking.length > 0 ? `${lacking.length} to do` : undefined}
          {...link("sources")}
        />
        <h3 className="label">Questions</h3>
        {questions.map((own, at) => (
          <PartLink
            key={at}
            icon={Sigma}
            name={own.name || "Unnamed"}
            isCurrent={own === question}
            onClick={() => onPart({ query: at })}
          />
        ))}
        <PartLink icon={Plus} name="Add a question" onClick={addQuestion} />
      </nav>
      <div key={JSON.stringify(part)} className="terms-form">
        {form()}
      </div>
    </>
  );
}
