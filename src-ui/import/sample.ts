import { call } from "../backend/call";
import type { Progress } from "../backend/generated";
import { followJob } from "../backend/jobs";
import { refreshCatalog } from "../backend/queries";
import { openTab, showTab, useDesk } from "../desk/desk";

/** Imports the generated hospital tables, and opens each example query in a tab. */
export async function loadSample(report: (progress: Progress) => void): Promise<void> {
  const { job, examples } = await call("importSample", {});
  await followJob(job, "imported", report);
  const firstNew = useDesk.getState().desk.tabs.length;
  for (const { title, sql } of examples) openTab({ title, sql });
  const first = useDesk.getState().desk.tabs[firstNew];
  if (first) showTab(first.id);
  await refreshCatalog();
}
