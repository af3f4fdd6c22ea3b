import { call, engineEvents } from "../backend/call";
import { cache, refresh } from "../backend/queries";
import { flushDesk } from "../desk/desk";

const forgetters = [() => cache.removeQueries({ predicate: (query) => query.queryKey[0] !== "status" })];

const flushers = [flushDesk];

// A call that fails because of the lock needs no message: the unlock screen is the answer.
engineEvents.addEventListener("locked", () => void refresh("status"));

/** Saves now whatever saves late. */
export async function flushWorkspace(): Promise<void> {
  await Promise.all(flushers.map((flush) => flush()));
}

export async function lockWorkspace(): Promise<void> {
  await flushWorkspace();
  await call("lock", {});
  await refresh("status");
}

/** Whatever saves late says here how to save now. */
export function onLocking(flush: () => Promise<void>): void {
  flushers.push(flush);
}

/** Whatever holds something from the workspace says here how to drop it. */
export function onLocked(forget: () => void): void {
  forgetters.push(forget);
}

export function forgetWorkspace(): void {
  for (const forget of forgetters) forget();
}
