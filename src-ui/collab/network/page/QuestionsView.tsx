import "../network.css";
import { Sigma, SquareCode } from "lucide-react";
import { useState, type ReactNode } from "react";
import type {
  Chart,
  CollaborationQuery,
  NetworkQuestion,
  NetworkTerms,
  VertexProgram,
} from "../../../backend/generated";
import { Button } from "../../../design/Button";
import { plural } from "../../../design/quantities";
import { Empty } from "../../../design/states";
import { capitalized, listed } from "../../../design/words";
import { openTab } from "../../../desk/desk";
import { PercentField } from "../PercentField";
import { useProgram } from "../programs";

const USUAL_PERCENT = 20;

export function QuestionsView({
  network,
  queries,
}: {
  network: NetworkTerms;
  queries: CollaborationQuery[];
}): ReactNode {
  const program = useProgram(network.program);
  if (queries.length === 0) {
    return (
      <Empty icon={Sigma} title="The agreement allows no question yet">
        Add one with Amend.
      </Empty>
    );
  }
  if (!program) return null;
  return (
    <div className="stack roomy">
      <p className="muted">
        {program.title}, for {plural(network.iterations, "iteration")}. {program.summary}
      </p>
      {network.questions.map((question, at) => (
        <Question key={question.name} program={program} question={question} query={queries[at]!} />
      ))}
    </div>
  );
}

type QuestionProps = { program: VertexProgram; question: NetworkQuestion; query: CollaborationQuery };

function Question({ program, question, query: { name, sql, rule, recipients, mayAsk } }: QuestionProps): ReactNode {
  const [[least, most], [parameter, meaning]] = [question.percent, program.parameter];
  const [percent, setPercent] = useState(Math.max(least, Math.min(USUAL_PERCENT, most)));

  // A tab shows the disclosure before anything is spent, and can be saved for a report.
  function open(): void {
    const values = [program.answer[0]];
    const chart: Chart = { kind: "number", by: [], series: null, values, stacked: false, columns: {} };
    openTab({ title: name, sql, parameters: { [parameter]: String(percent) }, chart });
  }

  return (
    <section className="stack tight" aria-label={name}>
      <div className="row">
        <h2 className="truncate">{name}</h2>
        <span className="chip">{rule}</span>
      </div>
      <p>
        It gives {program.answer[1]}. The {parameter} is {meaning}, from {least} to {most}.
        {program.leverage !== null && ` It falls on ${listed(question.shocked) || "every member"}.`}
      </p>
      <p className="muted">
        For {listed(recipients)}.{!mayAsk && " You may not ask it."}
      </p>
      {mayAsk && (
        <form
          className="asking"
          onSubmit={(event) => {
            event.preventDefault();
            open();
          }}
        >
          <PercentField label={`${capitalized(parameter)}, %`} value={percent} onChange={setPercent} />
          <Button type="submit" icon={SquareCode}>
            Open to run
          </Button>
        </form>
      )}
    </section>
  );
}
