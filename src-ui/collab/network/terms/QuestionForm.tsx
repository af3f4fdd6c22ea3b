import type { ReactNode } from "react";
import type { NetworkQuestion, VertexProgram } from "../../../backend/generated";
import { TextField } from "../../../design/Field";
import { namesOf } from "../../terms/edits";
import { AmountField, MembersField } from "../../terms/fields";
import { PartHeading } from "../../terms/PartHeading";
import { PercentField } from "../PercentField";
import { ownersOf, type TermsOfNetwork } from "./edits";

type QuestionProps = {
  terms: TermsOfNetwork;
  program: VertexProgram;
  question: NetworkQuestion;
  onChange: (change: Partial<NetworkQuestion>) => void;
  onRemove: () => void;
};

export function QuestionForm({ terms, program, question, onChange, onRemove }: QuestionProps): ReactNode {
  const [[least, most], [parameter, meaning]] = [question.percent, program.parameter];
  return (
    <>
      <section className="stack">
        <PartHeading title="Question" onRemove={onRemove} />
        <div className="field-row">
          <TextField
            label="Name of the question"
            hint="Letters, digits and _."
            value={question.name}
            onText={(name) => onChange({ name })}
          />
          <AmountField
            label="ε for each run"
            hint="What a run takes from each privacy budget. More gives less noise, and fewer runs."
            value={question.epsilon}
            onChange={(epsilon) => onChange({ epsilon })}
          />
        </div>
        <MembersField
          label="Who may ask it, and get its answer"
          all={namesOf(terms.members)}
          value={question.recipients}
          onChange={(recipients) => onChange({ recipients })}
        />
      </section>
      <section className="stack">
        <p>
          The asker chooses the {parameter}: {meaning}.
        </p>
        <div className="field-row">
          <PercentField
            label={`Least ${parameter}, %`}
            value={least}
            onChange={(least) => onChange({ percent: [least, most] })}
          />
          <PercentField
            label={`Most ${parameter}, %`}
            value={most}
            onChange={(most) => onChange({ percent: [least, most] })}
          />
        </div>
        {program.leverage !== null && (
          <MembersField
            label="Who is shocked"
            hint="With none ticked, every member is."
            all={ownersOf(terms)}
            value={question.shocked}
            onChange={(shocked) => onChange({ shocked })}
          />
        )}
      </section>
    </>
  );
}
