import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/call";
import type { Outline, Padding, Question } from "../backend/generated";
import { toast } from "../design/toasts";
import { withPadding, type PaddedPlan } from "../padding/plan";
import { withOnly, type Query } from "../query/query";
import { useRunRequest } from "../query/useRunRequest";

export type Outlined = {
  /** While `isCurrent` is false, this is of an earlier edit. */
  outline: Outline | undefined;
  /** Where the plan has a padded stage. */
  padded: PaddedPlan | null;
  isCurrent: boolean;
  error: unknown;
  run: () => void;
};

/** As `useDisclosedRun`, for steps. Each edit is outlined at once, and a reply to an earlier one is never shown. */
export function useOutline(
  question: Question,
  parameters: Record<string, string>,
  padding: Padding,
  /** `first` is the outline with which the tab was shown. */
  start: (query: Query, outline: Outline, first: Outline, padding?: Padding) => void,
): Outlined {
  const key = JSON.stringify({ question, parameters, padding });
  const reply = useQuery({
    queryKey: ["outline", key],
    async queryFn() {
      const usual = await call("outline", { question, parameters });
      const query = { sql: usual.sql ?? "", parameters };
      const { explanation, padded } = await withPadding(query, usual.explanation, padding);
      return { outline: { ...usual, explanation }, padded };
    },
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });
  const isCurrent = !reply.isPlaceholderData && !reply.isPending;
  const { outline, padded = null } = (reply.error ? undefined : reply.data) ?? {};
  const [first, setFirst] = useState(outline);
  if (!first && outline) setFirst(outline);

  const request = useRunRequest(key, isCurrent && !reply.isFetching, () => {
    if (outline?.sql && outline.explanation.disclosure && !padded?.refusal) {
      const query = withOnly(outline.explanation.parameters, { sql: outline.sql, parameters });
      start(query, outline, first ?? outline, padded?.padding);
    } else if (outline?.sql === null) toast("Nothing ran. A step is unfinished or broken, and says why.");
    else toast("Nothing ran. The panel on the right says why.");
  });

  return {
    outline,
    padded,
    isCurrent,
    error: reply.error,
    run() {
      request();
      // The command line may have moved a table to another site since these steps were outlined.
      void reply.refetch();
    },
  };
}
