import { useMutation } from "@tanstack/react-query";
import { FileSignature } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../../backend/call";
import { messageOf } from "../../backend/failure";
import type { Explanation } from "../../backend/generated";
import { Button } from "../../design/Button";
import { ErrorNotice, Notice } from "../../design/Notice";
import { withOnly, type Query } from "../../query/query";
import { showDrafted } from "../api";
import { COLLABORATION_ICON } from "../words";

type RefusalProps = {
  explanation: Explanation;
  /** Only while the explanation is of this query can its amendment be drafted. */
  isCurrent: boolean;
  query: Query | undefined;
};

/** The rule that stands in a query's way, and the amendment that would allow it. */
export function Refusal({
  explanation: { failure, amendment, parameters },
  isCurrent,
  query,
}: RefusalProps): ReactNode {
  const draft = useMutation({
    mutationFn: (asked: Query) => showDrafted(call("draftAmendment", withOnly(parameters, asked))),
  });
  return (
    <section className="disclosure-part stack" aria-label="Under the agreement">
      <h3 className="row">
        <COLLABORATION_ICON />
        The agreement does not allow this
      </h3>
      <div role="alert">
        <Notice tone="warning">{messageOf(failure)}</Notice>
      </div>
      {amendment && (
        <div className="stack tight">
          <h4 className="label">What would allow it</h4>
          <p>{amendment}</p>
          {query && (
            <div className="row">
              <Button
                icon={FileSignature}
                disabled={!isCurrent}
                busy={draft.isPending}
                onClick={() => draft.mutate(query)}
              >
                Draft the amendment
              </Button>
            </div>
          )}
          <ErrorNotice error={draft.variables?.sql === query?.sql && draft.error} />
          <p className="muted small">You read it first. It holds only once every member has signed it.</p>
        </div>
      )}
    </section>
  );
}
