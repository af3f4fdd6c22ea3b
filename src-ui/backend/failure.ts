import type { Failure, FailureKind, Span } from "./generated";
import { withoutFlags } from "./sentences";

/** A `Failure` that can be thrown. */
export class EngineError extends Error {
  readonly kind: FailureKind;
  readonly span: Span | null;

  constructor(failure: Pick<Failure, "kind" | "message"> & Partial<Failure>) {
    super(failure.message);
    this.kind = failure.kind;
    this.span = failure.span ?? null;
  }
}

export function messageOf(error: unknown): string {
  return withoutFlags(String(error instanceof Object && "message" in error ? error.message : error));
}

export function isCancellation(error: unknown): boolean {
  return error instanceof EngineError
    ? error.kind === "cancelled"
    : error instanceof Error && error.name === "AbortError";
}
