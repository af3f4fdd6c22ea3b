import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../../backend/call";
import { ErrorNotice, Notice } from "../../design/Notice";
import { Loading } from "../../design/states";
import { useSettled } from "../../design/useSettled";
import { AgreementText } from "../AgreementText";
import { Difference } from "../Difference";
import { termsOf, type Written } from "./written";

const TYPING_PAUSE_MS = 400;

type FeedbackProps = {
  written: Written;
  /** The place of the query that is being edited, whose words come first. */
  query: number | undefined;
  /** Any of its terms may change a run's time, traffic, error and cost, so some question always comes first. */
  isNetwork: boolean;
  collaboration: string | null;
};

/** The terms as the members will read them, or the first thing that is wrong with them. */
export function TermsFeedback({ written, query, isNetwork, collaboration }: FeedbackProps): ReactNode {
  const settled = useSettled(written, TYPING_PAUSE_MS);
  const { data, error, isFetching } = useQuery({
    queryKey: ["previewTerms", settled, collaboration],
    queryFn: async () => call("previewTerms", { terms: await termsOf(settled), collaboration }),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });

  function body(): ReactNode {
    if (typeof settled !== "string" && settled.queries.some(({ sql }) => sql.trim() === ""))
      return <p className="muted">This appears when every query has its SQL.</p>;
    if (error) return <ErrorNotice error={error} />;
    if (!data) return <Loading>{isNetwork ? "Predicting a run…" : "Planning the queries…"}</Loading>;
    const queries = data.sections.filter(({ kind }) => kind === "query");
    const edited = queries.filter((_, at) => at === (query ?? (isNetwork ? 0 : undefined)));
    if (data.changes) {
      return (
        <>
          {isNetwork && edited.length > 0 && (
            <>
              <AgreementText sections={edited} />
              <h3 className="label">What would change</h3>
            </>
          )}
          <Difference changes={data.changes} sections={data.sections} />
        </>
      );
    }
    return (
      <>
        {queries.length === 0 && (
          <Notice tone="info">
            It allows no {isNetwork ? "question" : "query"} yet. Add one now, or later by an amendment.
          </Notice>
        )}
        <AgreementText sections={[...new Set([...edited, ...data.sections])]} />
      </>
    );
  }
  return (
    <section
      className="terms-feedback stack"
      aria-label="Preview of the terms"
      aria-busy={isFetching || settled !== written}
      tabIndex={0}
    >
      <h3 className="label">{collaboration && !isNetwork ? "What would change" : "As the members will read it"}</h3>
      {body()}
    </section>
  );
}
