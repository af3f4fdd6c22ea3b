import type { Figure } from "../backend/generated";
import { PARTIAL_MARK, valueText } from "./values/format";

const MOST_NAMED = 4;

/** The engine's notes, and the key to the mark on partial periods. */
export function notesOf({ notes, columns }: Figure): string[] {
  const partial = columns.flatMap((column) => column.partial.map((start) => valueText(column, start)));
  if (partial.length === 0) return notes;
  const which = partial.length > MOST_NAMED ? "these periods" : new Intl.ListFormat("en").format(partial);
  return [...notes, `${PARTIAL_MARK} The data covers only part of ${which}.`];
}
