import type { ReactNode } from "react";

/** The engine puts names between backticks. */
export function withCode(sentence: string): ReactNode {
  return sentence.split(/`([^`]*)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part));
}
