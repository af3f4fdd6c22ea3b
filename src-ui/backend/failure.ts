import type { Failure, FailureKind } from "./generated";

/** A `Failure` that can be thrown. */
export class EngineError extends Error {
  readonly kind: FailureKind;

  constructor(failure: Pick<Failure, "kind" | "message">) {
    super(failure.message);
    this.kind = failure.kind;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Object && "message" in error ? String(error.message) : String(error);
}

export function isCancellation(error: unknown): boolean {
  return error instanceof EngineError
    ? error.kind === "cancelled"
    : error instanceof Error && error.name === "AbortError";
}
