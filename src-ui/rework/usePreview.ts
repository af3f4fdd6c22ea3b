import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { Rework, ReworkPreview } from "../backend/generated";

/** Never from an earlier opening of the dialog: the site may have seen more since. */
export function usePreview(table: string, rework: Rework, enabled: boolean = true): UseQueryResult<ReworkPreview> {
  return useQuery({
    queryKey: ["previewRework", table, rework],
    queryFn: () => call("previewRework", { table, rework }),
    gcTime: 0,
    enabled,
  });
}
