import { call } from "../backend/call";
import type { Rework } from "../backend/generated";
import { runTask } from "../tasks/tasks";

/** With nothing changed, a rework rotates the keys. */
export const UNCHANGED: Rework = { policy: null, site: null, protection: null };

/** Starts or resumes it. A refusal to start is thrown; the rest shows as the table's task. */
export async function startRework(table: string, rework: Rework): Promise<void> {
  const job = await call("startRework", { table, rework });
  void runTask(table, `Encrypting ${table} again`, "changed", job);
}
