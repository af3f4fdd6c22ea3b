// Amounts of ε and δ, and predicted times, as they are shown.
import type { TableInfo } from "../backend/generated";
import { plural } from "../design/quantities";

export type Budget = NonNullable<TableInfo["budget"]>;

export const MOST_EPSILON = 10;

/** The engine counts ε in millionths. */
export const epsilonText = (epsilon: number): string => String(Number(epsilon.toFixed(6)));

export const deltaText = (delta: number): string => (delta === 0 ? "0" : Number(delta.toPrecision(4)).toExponential());

export function leftOf(budget: Budget): { epsilon: number; delta: number } {
  if (budget.isRestored) return { epsilon: 0, delta: 0 };
  return {
    epsilon: Math.max(0, budget.epsilon - budget.spentEpsilon),
    delta: Math.max(0, budget.delta - budget.spentDelta),
  };
}

/** Null unless the text is a number above zero. */
export function positive(text: string): number | null {
  const number = Number(text);
  return Number.isFinite(number) && number > 0 ? number : null;
}

/** Full padding of a join can take longer than anyone would wait, and no estimate is good to the second by then. */
export function predicted(seconds: number): string {
  const ms = Number(Math.max(0.01, seconds * 1000).toPrecision(seconds < 0.001 ? 1 : 2));
  if (ms < 1000) return `${ms} ms`;
  if (seconds < 59.5) return `${ms / 1000} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return plural(Math.round(seconds / 3600), "hour");
  return plural(Math.round(seconds / 86_400), "day");
}
