import { call } from "../backend/call";
import { flushWorkspace } from "./session";

const INPUT = ["keydown", "pointerdown", "pointermove", "wheel"];
const PAUSE_MS = 5_000;

/** Fires "input" every few seconds while the analyst is there. */
export const presence = new EventTarget();

/** Tells the engine that the analyst is there, which puts off the idle lock. Returns how to stop. */
export function watchPresence(): () => void {
  let last = -Infinity;
  const touch = ({ isTrusted }: Event) => {
    // By the wall clock, which goes on while the computer sleeps, and may be set back.
    if (!isTrusted || Math.abs(Date.now() - last) < PAUSE_MS) return;
    last = Date.now();
    // A save that has given up gets another try. If the engine is locked, the gate says so.
    call("touch", {}).then(flushWorkspace, () => {});
    presence.dispatchEvent(new Event("input"));
  };
  const listening = new AbortController();
  for (const type of INPUT) addEventListener(type, touch, { capture: true, passive: true, signal: listening.signal });
  return () => listening.abort();
}
