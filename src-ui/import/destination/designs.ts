import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../../backend/call";
import type { DesignInfo, TableInfo } from "../../backend/generated";
import { useSettled } from "../../design/useSettled";
import { budgetFault, planningOf, type PlanningForm } from "../../schemes/planning";
import { currentFile, tableOf, type Draft } from "../draft";
import { policyOf } from "../request";

/** While `isPending`, the designs are those from before the last edit. */
export type Designs = { byDraft: Map<number, DesignInfo | null>; isPending: boolean; error: unknown };

const EDITING_PAUSE_MS = 300;

/** How these drafts would be stored under `ciphertext`. They are designed together, as they will be on import. */
export function useDesigns(
  drafts: Draft[],
  stored: TableInfo[],
  site: string,
  form: PlanningForm,
  enabled: boolean,
): Designs {
  const ready = drafts.filter((draft) => currentFile(draft) && tableOf(draft) !== "");
  const tables = ready.map((draft) => ({
    table: tableOf(draft),
    policy: policyOf(draft, stored),
    rows: draft.file?.rows ?? 0,
  }));
  const request = { tables, site, protection: "ciphertext" as const, planning: planningOf(form) };
  const key = JSON.stringify([ready.map(({ id }) => id), request]);
  const isSettled = useSettled(key, EDITING_PAUSE_MS) === key;
  const isWanted = ready.length > 0 && !budgetFault(form);
  const { data, error, isPending, isPlaceholderData } = useQuery({
    queryKey: ["previewDesign", key],
    async queryFn() {
      const designs = await call("previewDesign", request);
      return new Map(ready.map(({ id }, at) => [id, designs[at] ?? null]));
    },
    enabled: enabled && isWanted && isSettled,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  return {
    byDraft: isWanted && data ? data : new Map<number, null>(),
    isPending: isWanted && (isPending || isPlaceholderData),
    error,
  };
}
