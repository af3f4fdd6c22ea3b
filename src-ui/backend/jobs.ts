import { call, release } from "./call";
import { EngineError } from "./failure";
import type { Outcome, Progress } from "./generated";

/**
 * Follows a job to its end. Aborting only asks the engine to cancel: the job may have landed already, and its own
 * last word says which.
 */
export async function followJob<Kind extends Outcome["kind"]>(
  job: string,
  expected: Kind,
  report: (progress: Progress) => void,
  signal?: AbortSignal,
): Promise<Extract<Outcome, { kind: Kind }>> {
  const cancel = () => release("cancelJob", { job });
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  try {
    for (;;) {
      const status = await call("jobStatus", { job });
      if (status.state === "running") report(status.progress);
      else if (status.state === "failed") throw new EngineError(status.failure);
      else if (status.outcome.kind === expected) return status.outcome as Extract<Outcome, { kind: Kind }>;
      else throw new Error(`The engine answered with ${status.outcome.kind} in place of ${expected}.`);
    }
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}
