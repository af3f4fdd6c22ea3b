import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { call } from "../backend/call";
import type { Explanation } from "../backend/generated";
import { toast } from "../design/toasts";
import { withOnly, type Query } from "./query";

const TYPING_PAUSE_MS = 200;

export type Explained = {
  /** While `isCurrent` is false, this is of earlier text. */
  explanation: Explanation | undefined;
  isCurrent: boolean;
  error: unknown;
};

/**
 * Explains the query as it changes, and is the only way to run it. A request to run waits until the disclosure of
 * exactly that query has been drawn, and lapses if the query changes first. The caller must show `explained`.
 */
export function useDisclosedRun(
  query: Query,
  start: (query: Query) => void,
): { explained: Explained; run: () => void } {
  const key = JSON.stringify(query);
  const [settled, setSettled] = useState(key);
  const [requested, setRequested] = useState<string | null>(null);
  if (requested !== null && requested !== key) setRequested(null);

  useEffect(() => {
    const timer = setTimeout(() => setSettled(key), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [key]);

  const isBlank = query.sql.trim() === "";
  const reply = useQuery({
    queryKey: ["explain", settled],
    queryFn: () => call("explain", JSON.parse(settled) as Query),
    enabled: !isBlank && settled === key,
    placeholderData: keepPreviousData,
    staleTime: 0,
    gcTime: 0,
  });
  const isCurrent = settled === key && !reply.isPlaceholderData && !reply.isPending;
  const explanation = isBlank || reply.error ? undefined : reply.data;

  const honour = useEffectEvent(() => {
    setRequested(null);
    if (explanation?.disclosure) start(withOnly(explanation.parameters, query));
    // An earlier result stays on screen, and must not pass for this query's.
    else toast("Nothing ran. The panel on the right says why.");
  });
  const isDue = requested === key && isCurrent && !reply.isFetching;
  useEffect(() => {
    if (!isDue) return;
    // The first frame paints the disclosure, and the second starts the run.
    let frame = requestAnimationFrame(() => (frame = requestAnimationFrame(honour)));
    return () => cancelAnimationFrame(frame);
  }, [isDue]);

  return {
    explained: { explanation, isCurrent: isCurrent || isBlank, error: isBlank ? null : reply.error },
    run() {
      if (isBlank) return;
      setSettled(key);
      setRequested(key);
      // The command line may have moved a table to another site since this text was explained.
      if (settled === key) void reply.refetch();
    },
  };
}
