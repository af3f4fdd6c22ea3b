import type { Figure, FigureColumn, FigurePart } from "../backend/generated";

export type Row = Figure["rows"][number];

/** A figure's column, and its place in each row. */
export type Placed = FigureColumn & { at: number };

export const placed = (figure: Figure): Placed[] => figure.columns.map((column, at) => ({ ...column, at }));

export const partOf = (figure: Figure, part: FigurePart): Placed[] => placed(figure).filter((c) => c.part === part);

export const cellOf = (row: Row, column: Placed): string | null => row[column.at] ?? null;

export const cellsOf = (row: Row, columns: Placed[]): Record<string, string | null> =>
  Object.fromEntries(columns.map((column) => [column.name, cellOf(row, column)]));

/** In the order in which they first appear. */
export const distinct = (rows: Row[], column: Placed): (string | null)[] => [
  ...new Set(rows.map((row) => cellOf(row, column))),
];

export const labelOf = (column: FigureColumn): string => column.style.label || column.name;

export const isNumeric = ({ kind }: FigureColumn): boolean => kind === "integer" || kind === "number";

export const isTemporal = ({ kind }: FigureColumn): boolean =>
  kind === "date" || kind === "timestamp" || kind === "zonedTimestamp";

export const isPartial = (column: FigureColumn, value: string | null | undefined): boolean =>
  typeof value === "string" && column.partial.includes(value);

/** The values of a column that splits a figure. Times and numbers go in their order, whichever row has them first. */
export function splitValues(rows: Row[], column: Placed): (string | null)[] {
  const values = distinct(rows, column);
  if (!isNumeric(column) && !isTemporal(column)) return values;
  const compare = (a: string, b: string) => (isNumeric(column) ? Number(a) - Number(b) : a < b ? -1 : 1);
  return values.sort((a, b) => (a === null ? 1 : b === null ? -1 : compare(a, b)));
}
