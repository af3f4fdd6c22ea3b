import { isTauri } from "@tauri-apps/api/core";
import { desktop } from "./desktop";
import { envelope } from "./envelope";
import { EngineError } from "./failure";
import type { Commands } from "./generated";
import { loopback } from "./loopback";
import type { Platform } from "./platform";

export const platform: Platform = isTauri() ? desktop() : loopback();

/** Fires "locked" when any call finds the workspace locked. */
export const engineEvents = new EventTarget();

/** Runs one of the engine's commands. A failure is thrown as an `EngineError`. */
export async function call<Name extends keyof Commands>(
  name: Name,
  args: Commands[Name]["args"],
  bytes?: Uint8Array,
): Promise<Commands[Name]["reply"]> {
  const reply = await platform.send(name, envelope(args, bytes));
  if (reply.kind !== "failure") return reply.value as Commands[Name]["reply"];
  if (reply.value.kind === "locked") engineEvents.dispatchEvent(new Event("locked"));
  throw new EngineError(reply.value);
}

/** For a call that only tidies up. If it fails, the engine is locked or gone, and has let go of the thing already. */
export function release<Name extends "closeRun" | "cancelRun" | "cancelJob" | "cancelReport" | "discardUpload">(
  name: Name,
  args: Commands[Name]["args"],
): void {
  call(name, args).catch(() => {});
}
