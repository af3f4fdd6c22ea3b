import { call } from "../backend/call";
import type { Rework } from "../backend/generated";
import { runTask } from "../tasks/tasks";

/** With nothing changed, a rework rotates the keys. */
export const UNCHANGED: Rework = { policy: null, site: null, protection: null };

const follow = (table: string, job: string) => runTask(table, `Encrypting ${table} again`, "changed", job);

/** Starts or resumes it. A refusal to start is thrown; the rest shows as the table's task. */
export async function startRework(table: string, rework: Rework): Promise<void> {
  void follow(table, await call("startRework", { table, rework }));
}

/** Each is its table's task. One that fails or is cancelled leaves the rest unstarted. */
export async function reworkInTurn(changes: { table: string; rework: Rework }[]): Promise<void> {
  for (const { table, rework } of changes) {
    if (!(await follow(table, await call("startRework", { table, rework })))) return;
  }
}
