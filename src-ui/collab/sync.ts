// Fetching the other members' news.
import { call } from "../backend/call";
import type { CollaborationInfo } from "../backend/generated";
import { cache, refresh } from "../backend/queries";
import { withoutFlags } from "../backend/sentences";
import { toast, toastWarning } from "../design/toasts";
import { collaborationSubject, dismissTask, useTasks } from "../tasks/tasks";
import { presence } from "../workspace/presence";
import { spaced } from "./spaced";

const PAUSE_MS = 30_000;

/** Of one collaboration or of all, and says how it went. */
export async function syncNow(collaboration: string | null = null): Promise<void> {
  const { done, notes, warnings } = await call("syncCollaborations", { collaboration }).finally(showNews);
  (warnings.length > 0 ? toastWarning : toast)(withoutFlags([done, ...notes, ...warnings].join(" ")));
}

async function showNews(): Promise<void> {
  const known = () => cache.getQueryData<CollaborationInfo[]>(["collaborations", {}]);
  const [before, { tasks }] = [known(), useTasks.getState()];
  await refresh("collaborations", "auditLog");
  if (known() === before) return;
  // An earlier outcome tells how the agreement stood, and must not contradict the page.
  for (const { id, name, line } of known() ?? []) {
    const subject = collaborationSubject(name);
    const task = tasks.get(subject);
    const isEarlier = task?.kind === "changed" && task === useTasks.getState().tasks.get(subject);
    if (isEarlier && before?.find((own) => own.id === id)?.line !== line) dismissTask(subject);
  }
  await refresh("agreement", "explain", "outline", "reportState");
}

/**
 * Syncs now, and then from time to time. Returns how to stop. A timer would keep an idle workspace from locking, so
 * only the analyst's own input leads to a sync. What fails is left for the Sync button to say.
 */
export function keepInSync(): () => void {
  const sync = spaced(PAUSE_MS, () => call("syncCollaborations", { collaboration: null }).then(showNews));
  const listening = new AbortController();
  presence.addEventListener("input", sync, { signal: listening.signal });
  addEventListener("focus", sync, { signal: listening.signal });
  sync();
  return () => listening.abort();
}
