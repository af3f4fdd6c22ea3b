import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { Rework, ReworkPreview } from "../backend/generated";
import { useSettled } from "../design/useSettled";

const EDITING_PAUSE_MS = 250;

/** Never from an earlier opening of the dialog: the site may have seen more since. */
export function usePreview(table: string, rework: Rework, enabled: boolean = true): UseQueryResult<ReworkPreview> {
  const key = JSON.stringify(rework);
  const isSettled = useSettled(key, EDITING_PAUSE_MS) === key;
  return useQuery({
    queryKey: ["previewRework", table, rework],
    queryFn: () => call("previewRework", { table, rework }),
    gcTime: 0,
    enabled: enabled && isSettled,
  });
}
