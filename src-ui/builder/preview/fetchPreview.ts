import { call, release } from "../../backend/call";
import type { ResultColumn } from "../../backend/generated";
import type { Query } from "../../query/query";
import { follow } from "../../results/runs";
import { decodePage, type Page } from "../../results/values/page";

export const PREVIEW_ROWS = 10;

export type Previewed = { columns: ResultColumn[]; page: Page | null; isMadeUp: boolean };

/** Runs the query for its first rows. Aborting stops the run. */
export async function fetchPreview(query: Query, signal: AbortSignal): Promise<Previewed> {
  const run = await call("startPreview", { ...query, rows: PREVIEW_ROWS });
  try {
    const { columns, rows, isMadeUp } = (await follow(run, signal, () => {})).status;
    return {
      columns,
      isMadeUp,
      page: rows > 0 ? decodePage(await call("page", { run, offset: 0, limit: PREVIEW_ROWS })) : null,
    };
  } finally {
    release("closeRun", { run });
  }
}
