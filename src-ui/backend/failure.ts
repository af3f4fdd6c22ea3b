import type { Failure, FailureKind } from "./generated";

/** A `Failure` that can be thrown. */
export class EngineError extends Error {
  readonly kind: FailureKind;

  constructor(failure: Pick<Failure, "kind" | "message">) {
    super(failure.message);
    this.kind = failure.kind;
  }
}

/** The engine's messages are fragments, as a terminal shows them after "error:". The screen shows sentences. */
export function messageOf(error: unknown): string {
  const message = error instanceof Object && "message" in error ? String(error.message) : String(error);
  return message.replace(/^(the|a|an|no|this|that|there|cannot|could|wrong|table|column|site|line)\b(?=\s)/, (word) =>
    word.replace(/^./, (letter) => letter.toUpperCase()),
  );
}

export function isCancellation(error: unknown): boolean {
  return error instanceof EngineError
    ? error.kind === "cancelled"
    : error instanceof Error && error.name === "AbortError";
}
