import { call } from "../backend/call";
import type { Desk } from "../backend/generated";
import { isSame } from "../backend/isSame";
import { refresh } from "../backend/queries";
import { reopenTab, useDesk } from "../desk/desk";
import { dismissTask } from "../tasks/tasks";
import { flushWorkspace } from "../workspace/session";
import { arriveAt } from "./arrive";

export async function renameTable(table: string, name: string): Promise<void> {
  // The engine rewrites tabs and reports, so it must have their latest edits.
  await flushWorkspace();
  const before = await call("desk", {});
  await arriveAt(async () => {
    const summary = await call("renameTable", { table, name });
    followInTabs(before, await call("desk", {}));
    await refresh("savedQueries", "queryVersions", "reports");
    return summary;
  });
  dismissTask(table);
}

/** A tab whose text the engine did not have is left alone. */
function followInTabs(before: Desk, after: Desk): void {
  for (const tab of useDesk.getState().desk.tabs) {
    const [was, is] = [before, after].map(({ tabs }) => tabs.find(({ id }) => id === tab.id));
    if (is && isSame(tab, was) && !isSame(tab, is)) reopenTab(tab.id, is);
  }
}
