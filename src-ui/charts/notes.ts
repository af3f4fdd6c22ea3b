import type { Figure } from "../backend/generated";
import { plural } from "../design/quantities";
import { cellOf, partOf, type Row } from "./columns";
import { PARTIAL_MARK, valueText } from "./values/format";

const MOST_NAMED = 4;

function partialKey({ columns }: Figure): string[] {
  const partial = columns.flatMap((column) => column.partial.map((start) => valueText(column, start)));
  if (partial.length === 0) return [];
  const which = partial.length > MOST_NAMED ? "these periods" : new Intl.ListFormat("en").format(partial);
  return [`${PARTIAL_MARK} The data covers only part of ${which}.`];
}

function unplaced(figure: Figure): string[] {
  if (figure.kind !== "scatter") return [];
  const axes = [partOf(figure, "by"), partOf(figure, "value")];
  const lacksAxis = (row: Row) => axes.some((columns) => columns.every((column) => cellOf(row, column) === null));
  const rows = figure.rows.filter(lacksAxis).length;
  return rows > 0 ? [`Not drawn: ${plural(rows, "row")} with an empty value.`] : [];
}

/** The engine's notes, and those on how the figure is drawn. */
export const notesOf = (figure: Figure): string[] => [...figure.notes, ...unplaced(figure), ...partialKey(figure)];
