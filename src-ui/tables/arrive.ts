import { call } from "../backend/call";
import type { Summary } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { toast } from "../design/toasts";
import { showPage } from "../desk/desk";
import { showSummary } from "../tasks/tasks";

/** Runs a command that gives the workspace a table of a new name, and goes to that table's page. */
export async function arriveAt(command: () => Promise<Summary>): Promise<void> {
  const before = new Set((await call("tables", {})).map(({ name }) => name));
  const summary = await command();
  // The engine has the last word on how a name is spelled.
  const arrived = (await call("tables", {})).find(({ name }) => !before.has(name));
  await refreshCatalog();
  if (!arrived) return toast([summary.done, ...summary.warnings].join(" "));
  showSummary(arrived.name, summary);
  showPage({ kind: "table", name: arrived.name });
}
