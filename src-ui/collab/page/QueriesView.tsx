import { useMutation } from "@tanstack/react-query";
import { ListTree, SquareCode } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../backend/call";
import type { CollaborationInfo, CollaborationQuery } from "../../backend/generated";
import { Button } from "../../design/Button";
import { ErrorNotice } from "../../design/Notice";
import { Empty } from "../../design/states";
import { listed } from "../../design/words";
import { openTab } from "../../desk/desk";
import { SqlText } from "../../editor/SqlText";
import { limitsOf } from "../terms/LimitsButton";

export function QueriesView({ collaboration: { queries } }: { collaboration: CollaborationInfo }): ReactNode {
  if (queries.length === 0) {
    return (
      <Empty icon={SquareCode} title="The agreement allows no query yet">
        Add one with Amend, or build it on the collaboration’s tables and take the amendment that is offered.
      </Empty>
    );
  }
  return (
    <div className="stack roomy">
      {queries.map((query) => (
        <Query key={query.name} {...query} />
      ))}
      <p className="muted small">
        To ask something else, build or write it on the collaboration’s tables. Hadal then offers the amendment that
        would allow it.
      </p>
    </div>
  );
}

function Query({ name, sql, parameters, rule, recipients, mayAsk }: CollaborationQuery): ReactNode {
  const toBuilder = useMutation({
    mutationFn: () => call("stepsOf", { sql }),
    onSuccess: (question) => openTab({ title: name, question }),
  });
  return (
    <section className="stack tight" aria-label={name}>
      <div className="row">
        <h2 className="truncate">{name}</h2>
        <span className="chip">{rule}</span>
        <Button className="push" icon={ListTree} busy={toBuilder.isPending} onClick={() => toBuilder.mutate()}>
          Open in builder
        </Button>
        <Button icon={SquareCode} onClick={() => openTab({ title: name, sql })}>
          Open as SQL
        </Button>
      </div>
      <SqlText className="sql-block" sql={sql} />
      {parameters.map((own) => (
        <p key={own.name} className="muted">
          <code>{own.name}</code> is given at each run: {[own.type, limitsOf(own)].filter(Boolean).join(" · ")}.
        </p>
      ))}
      <p className="muted">
        For {listed(recipients)}.{!mayAsk && " You may not ask it."}
      </p>
      <ErrorNotice error={toBuilder.error} />
    </section>
  );
}
