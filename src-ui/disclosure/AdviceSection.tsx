import "./disclosure.css";
import { useMutation } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../backend/failure";
import type { Advice, AdvisedChange } from "../backend/generated";
import { Button } from "../design/Button";
import { JobProgress } from "../design/JobProgress";
import { ErrorNotice } from "../design/Notice";
import { byteSize } from "../design/quantities";
import { withCode } from "../design/withCode";
import type { Query } from "../query/query";
import type { Explained } from "../query/useDisclosedRun";
import { reworkInTurn } from "../rework/start";
import { Purpose } from "../schemes/Purpose";
import { useTasks } from "../tasks/tasks";
import { useAdvice } from "./useAdvice";

type SectionProps = { query: Query; explained: Explained; onFollow: () => void };

/** What would keep a query from fetching so much. Most queries get none, so nothing shows while it is asked for. */
export function AdviceSection({ query, explained, onFollow }: SectionProps): ReactNode {
  const reply = useAdvice(query, explained);
  const follow = useMutation({ mutationFn: ({ changes }: Advice) => reworkInTurn(changes), onMutate: onFollow });
  const advice = follow.isPending ? follow.variables : reply.data;
  const { tasks } = useTasks();
  if (!advice) {
    return (
      reply.error && (
        <div className="advice disclosure-part tight row">
          <p className="muted">No advice on fetching less: {messageOf(reply.error)}</p>
          <Button className="push" onClick={() => void reply.refetch()}>
            Try again
          </Button>
        </div>
      )
    );
  }

  const running = advice.changes.map(({ table }) => tasks.get(table)).find((task) => task?.kind === "running");
  return (
    <section className="advice disclosure-part stack tight" aria-label="Advice">
      <h3 className="row">
        <Lightbulb />
        This query could fetch less
      </h3>
      <p>
        About <strong>{byteSize(advice.bytesAfter)}</strong> in place of {byteSize(advice.bytesBefore)}, if the site
        stored more.
      </p>
      {advice.changes.map((change) => (
        <Change key={change.table} change={change} />
      ))}
      <ErrorNotice error={follow.variables === advice && follow.error} />
      {running ? (
        <JobProgress progress={running.progress} onCancel={running.cancel} />
      ) : (
        <Button busy={follow.isPending} onClick={() => follow.mutate(advice)}>
          Add and encrypt again
        </Button>
      )}
    </section>
  );
}

function Change({ change: { table, adds, cost } }: { change: AdvisedChange }): ReactNode {
  return (
    <>
      <h4 className="label">To add to {table}</h4>
      <ul className="bullets">
        {adds.map((use, at) => (
          <li key={at}>
            <Purpose use={use} />
            <p>
              <span className="muted">Reveals:</span> {withCode(use.reveals)}
            </p>
          </li>
        ))}
      </ul>
      <p className="muted">{withCode(cost)}</p>
    </>
  );
}
