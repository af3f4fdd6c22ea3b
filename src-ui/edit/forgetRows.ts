import { cache } from "../backend/queries";
import { closeResultsOf } from "../results/runs";

const REPLIES_WITH_ROWS = ["reportState", "previewExport", "startPreview", "columnValues", "serverView", "profile"];

/** Drops this page's copies of edited rows. A reply that is merely stale would be shown again while it is refreshed. */
export async function forgetRows(tables: string[]): Promise<void> {
  const resets = REPLIES_WITH_ROWS.map((name) => cache.resetQueries({ queryKey: [name] }));
  await Promise.all([...resets, closeResultsOf(tables)]);
}
