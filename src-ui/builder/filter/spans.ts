// A relative condition's `from` and `to`, in the words that an analyst would use.

export type Offsets = { from: number; to: number };
export type SpanKind = "last" | "this" | "thisAndLast" | "next" | "offsets";

export function spanOf({ from, to }: Offsets): { kind: SpanKind; length: number } {
  if (from === 0 && to === 0) return { kind: "this", length: 1 };
  if (from < 0 && to === -1) return { kind: "last", length: -from };
  if (from < 0 && to === 0) return { kind: "thisAndLast", length: -from };
  if (from === 1 && to > 0) return { kind: "next", length: to };
  return { kind: "offsets", length: 1 };
}

export function offsetsOf(kind: Exclude<SpanKind, "offsets">, length: number): Offsets {
  if (kind === "this") return { from: 0, to: 0 };
  return kind === "next" ? { from: 1, to: length } : { from: -length, to: kind === "last" ? -1 : 0 };
}
