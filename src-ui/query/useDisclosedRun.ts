import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { call } from "../backend/call";
import type { Explanation, Padding } from "../backend/generated";
import { toast } from "../design/toasts";
import { FULL_PADDING, withPadding, type PaddedPlan } from "../padding/plan";
import { withOnly, type Query } from "./query";
import { useRunRequest } from "./useRunRequest";

const TYPING_PAUSE_MS = 200;

export type Explained = {
  /** While `isCurrent` is false, this is of earlier text. */
  explanation: Explanation | undefined;
  /** Where the plan has a padded stage. It is of the same text as `explanation`. */
  padded?: PaddedPlan | null;
  isCurrent: boolean;
  error: unknown;
};

/** Explains SQL as it changes, and is the only way to run it. The caller must show `explained`. */
export function useDisclosedRun(
  query: Query,
  start: (query: Query, explanation: Explanation, padding?: Padding) => void,
  padding: Padding = FULL_PADDING,
): { explained: Explained; run: () => void } {
  const key = JSON.stringify([query, padding]);
  const [settled, setSettled] = useState(key);

  useEffect(() => {
    const timer = setTimeout(() => setSettled(key), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [key]);

  const isBlank = query.sql.trim() === "";
  const reply = useQuery({
    queryKey: ["explain", settled],
    async queryFn() {
      const [query, padding] = JSON.parse(settled) as [Query, Padding];
      return withPadding(query, await call("explain", query), padding);
    },
    enabled: !isBlank && settled === key,
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });
  const isCurrent = settled === key && !reply.isPlaceholderData && !reply.isPending;
  const { explanation, padded } = (isBlank || reply.error ? undefined : reply.data) ?? {};

  const request = useRunRequest(key, isCurrent && !reply.isFetching, () => {
    if (explanation?.disclosure && !padded?.refusal)
      start(withOnly(explanation.parameters, query), explanation, padded?.padding);
    // An earlier result stays on screen, and must not pass for this query's.
    else toast("Nothing ran. The panel on the right says why.");
  });

  return {
    explained: { explanation, padded, isCurrent: isCurrent || isBlank, error: isBlank ? null : reply.error },
    run() {
      if (isBlank) return;
      setSettled(key);
      request();
      // The command line may have moved a table to another site since this text was explained.
      if (settled === key) void reply.refetch();
    },
  };
}
