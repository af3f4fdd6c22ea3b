import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { Advice } from "../backend/generated";
import { useReply } from "../backend/queries";
import { useSettled } from "../design/useSettled";
import { withOnly, type Query } from "../query/query";
import type { Explained } from "../query/useDisclosedRun";

/** Longer than the disclosure's own pause: advice plans the query again for each design that it tries. */
const PAUSE_MS = 600;

/** Asked only after the disclosure has come. Advice for other text, or for earlier tables, is never returned. */
export function useAdvice(query: Query, { explanation, isCurrent }: Explained): UseQueryResult<Advice | null> {
  const versions = useReply("tables", {}).data?.map(({ name, version, updatedAt }) => [name, version, updatedAt]);
  const fetches = isCurrent && explanation?.isEdit === false && typeof explanation.disclosure?.fetchBytes === "number";
  const asked = withOnly(explanation?.parameters ?? [], query);
  const key = fetches && versions ? JSON.stringify([asked, versions]) : null;
  const isSettled = useSettled(key, PAUSE_MS) === key;
  return useQuery({
    queryKey: ["advice", key],
    queryFn: () => call("advice", asked),
    enabled: key !== null && isSettled,
    staleTime: Infinity,
    gcTime: 0,
  });
}
