import { call } from "../backend/call";
import type { SavedQuery } from "../backend/generated";
import { refresh } from "../backend/queries";
import { reopenTab, useDesk } from "../desk/desk";
import { hasChanges, tabOf } from "../saved/content";
import { dismissTask } from "../tasks/tasks";
import { flushWorkspace } from "../workspace/session";
import { arriveAt } from "./arrive";

export async function renameTable(table: string, name: string): Promise<void> {
  // The engine rewrites reports, so it must have their latest edits.
  await flushWorkspace();
  const before = await call("savedQueries", {});
  await arriveAt(() => call("renameTable", { table, name }));
  dismissTask(table);
  followInTabs(before, await call("savedQueries", {}));
  await refresh("savedQueries", "queryVersions", "reports");
}

/** A tab that showed a saved query as it was shows it as it is. One with edits of its own is left alone. */
function followInTabs(before: SavedQuery[], after: SavedQuery[]): void {
  for (const tab of useDesk.getState().desk.tabs) {
    const [was, is] = [before, after].map((queries) => queries.find(({ id }) => id === tab.saved));
    if (was && is && !hasChanges(tab, was) && hasChanges(tab, is)) reopenTab(tab.id, tabOf(is));
  }
}
