// Kept for the life of the window or browser tab, so that a reload after a lock is no first start.
const STARTED = "hadal.started";

/** True the first time only. Unasked, the keychain may open the workspace at the start, but must never undo a lock. */
export function spendFirstStart(): boolean {
  const isFirst = sessionStorage.getItem(STARTED) === null;
  sessionStorage.setItem(STARTED, "yes");
  return isFirst;
}
