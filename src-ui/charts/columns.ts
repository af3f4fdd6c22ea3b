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

/** The values of a column that splits a figure, in their order. Text that the rows order another way keeps that way. */
export function splitValues(rows: Row[], column: Placed): (string | null)[] {
  const compare = (a: string | null, b: string | null) => {
    if (a === b) return 0;
    if (a === null || b === null) return a === null ? 1 : -1;
    return isNumeric(column) ? Number(a) - Number(b) : a < b ? -1 : 1;
  };
  const goesBack = (row: Row, before: Row | undefined) =>
    before?.slice(0, column.at).every((cell, at) => cell === row[at]) &&
    compare(cellOf(before, column), cellOf(row, column)) > 0;
  const hasOwnOrder = !isNumeric(column) && !isTemporal(column) && rows.some((row, at) => goesBack(row, rows[at - 1]));
  const values = distinct(rows, column);
  return hasOwnOrder ? values : values.sort(compare);
}

/** The ends of a histogram's bins are of the same column as their starts, so they are not named again. */
export function rawHighOf({ kind, columns }: Figure): FigureColumn[] {
  const [start, end] = columns.filter(({ part }) => part === "by");
  const repeated = kind === "histogram" && start?.rawHigh ? end : undefined;
  return columns.filter((column) => column.rawHigh && column !== repeated);
}
