import { useQueries } from "@tanstack/react-query";
import { call } from "../../backend/call";
import type { ImportedTable, TableImport, TableInfo } from "../../backend/generated";
import { followJob } from "../../backend/jobs";
import { plural } from "../../design/quantities";
import { useSettled } from "../../design/useSettled";
import { LOCAL_SITE } from "../../sites/trust";
import { currentFile, type Draft, type Target } from "../draft";
import { importOf, needsKey, openDoubts, storedOf } from "../request";

/** A file's rows beside those of the table that they go into. */
export type Comparison = { isPending: boolean; table?: ImportedTable; error?: unknown };

type Asked = { draft: number; version: number; request: TableImport };

const EDITING_PAUSE_MS = 200;

/** A comparison uploads the rows and queries them, which a server sees. A file that merely matches is no leave for that. */
export const waitsForLeave = ({ mode, mayCompare }: Target, { site }: TableInfo): boolean =>
  site !== LOCAL_SITE && mode === null && !mayCompare;

function askedFor(draft: Draft, tables: TableInfo[]): Asked[] {
  const stored = storedOf(draft, tables);
  const lacksKey = needsKey(draft, tables) && draft.target?.key.length === 0;
  if (!stored || !currentFile(draft) || lacksKey || openDoubts(draft, tables).length > 0) return [];
  if (draft.target && waitsForLeave(draft.target, stored)) return [];
  return [{ draft: draft.id, version: stored.version, request: importOf(draft, tables) }];
}

async function compare(request: TableImport, signal: AbortSignal): Promise<ImportedTable> {
  const job = await call("previewImport", { tables: [request], site: null, protection: null });
  return (await followJob(job, "imported", () => {}, signal)).tables[0]!;
}

/** Why the engine would refuse an append, once it had encrypted it all. */
export function clash({ target }: Draft, comparison: Comparison | undefined): string | null {
  const changes = comparison?.table?.changes;
  if (target?.mode !== "append" || !changes?.key.length || changes.changed + changes.repeated === 0) return null;
  const rows = plural(changes.changed + changes.repeated, "row");
  return `An append cannot repeat a key, and ${target.table} already has the ${changes.key.join(", ")} of ${rows}. Merge by key instead.`;
}

/** By draft. One that goes into a new table, or has something left to settle, has none. */
export function useComparisons(drafts: Draft[], tables: TableInfo[], enabled: boolean): Map<number, Comparison> {
  const asked = drafts.flatMap((draft) => askedFor(draft, tables));
  const key = JSON.stringify(asked);
  const isSettled = useSettled(key, EDITING_PAUSE_MS) === key;
  const replies = useQueries({
    queries: asked.map((one) => ({
      queryKey: ["previewImport", one],
      queryFn: ({ signal }: { signal: AbortSignal }) => compare(one.request, signal),
      enabled: enabled && isSettled,
      // It reads the whole file, so it is not repeated unasked.
      staleTime: Infinity,
      refetchOnWindowFocus: false,
    })),
  });
  return new Map(
    replies.map(({ isPending, data, error }, at) => [asked[at]!.draft, { isPending, table: data, error }]),
  );
}
