// A table or a pivot table, as headings and rows of exact text.
import type { Figure, FigureColumn } from "../../backend/generated";
import { cellOf, cellsOf, labelOf, partOf, placed, splitValues, type Row } from "../columns";
import type { Target } from "../pick";
import { cellText } from "../values/format";
import { sum } from "../values/sum";

/** Undefined is a blank: the figure has no such cell. Null is a cell with no value. */
export type Cell = string | null | undefined;

export type Heading = { title: string; column: FigureColumn; isTotal?: boolean };

export type Sheet = {
  headings: Heading[];
  /** How many of the first columns name the row. */
  keys: number;
  rows: Cell[][];
  totals: Cell[] | null;
  target: (row: number, column: number) => Target | null;
};

function table(figure: Figure): Sheet {
  const columns = placed(figure);
  const groups = partOf(figure, "by");
  const totals = columns.map(({ total }) => total ?? undefined);
  return {
    headings: columns.map((column) => ({ title: labelOf(column), column })),
    keys: 1,
    rows: figure.rows,
    totals: totals.some((total) => total !== undefined) ? totals : null,
    target(at, across) {
      const [row, column] = [figure.rows[at], columns[across]];
      if (!row || !column || column.part === "margin") return null;
      if (column.part !== "value" || groups.length === 0) return { cells: cellsOf(row, [column]), measure: null };
      return { cells: cellsOf(row, groups), measure: column.name };
    },
  };
}

function pivot(figure: Figure): Sheet {
  const [groups, [split], measures] = [partOf(figure, "by"), partOf(figure, "series"), partOf(figure, "value")];
  const lines = new Map<string, Row[]>();
  for (const row of figure.rows) {
    const key = JSON.stringify(groups.map((group) => cellOf(row, group)));
    lines.set(key, [...(lines.get(key) ?? []), row]);
  }
  const members = [...lines.values()];

  const named = (name: string, measure: FigureColumn) => (measures.length > 1 ? `${name}, ${labelOf(measure)}` : name);
  const across = split
    ? splitValues(figure.rows, split).flatMap((value) =>
        measures.map((column) => ({
          title: named(cellText(split, value), column),
          column,
          find: (rows: Row[]) => rows.find((row) => cellOf(row, split) === value),
        })),
      )
    : measures.map((column) => ({ title: labelOf(column), column, find: (rows: Row[]) => rows[0] }));
  const added = split ? measures.filter(({ style }) => style.total) : [];

  const headings: Heading[] = [
    ...groups.map((column) => ({ title: labelOf(column), column })),
    ...across,
    ...added.map((column) => ({ title: named("Total", column), column, isTotal: true })),
  ];
  const rows = members.map((rows) => [
    ...groups.map((group) => cellOf(rows[0]!, group)),
    ...across.map(({ column, find }) => find(rows)?.[column.at]),
    ...added.map((measure) => sum(rows.map((row) => cellOf(row, measure)))),
  ]);
  const totals = headings.map(({ column }, at) =>
    at >= groups.length && column.style.total ? sum(rows.map((row) => row[at])) : undefined,
  );
  return {
    headings,
    keys: groups.length,
    rows,
    totals: totals.some((total) => total !== undefined) ? totals : null,
    target(at, index) {
      const rows = members[at] ?? [];
      const cell = across[index - groups.length];
      const row = cell ? cell.find(rows) : rows[0];
      if (!row) return null;
      const measure = index < groups.length ? null : (headings[index]?.column.name ?? null);
      return { cells: cellsOf(row, cell && split ? [...groups, split] : groups), measure };
    },
  };
}

export const sheetOf = (figure: Figure): Sheet => (figure.kind === "pivot" ? pivot(figure) : table(figure));

export const textOf = ({ column }: Heading, cell: Cell): string => (cell === undefined ? "" : cellText(column, cell));

export const totalText = (heading: Heading, cell: Cell, at: number): string =>
  at === 0 && cell === undefined ? "Total" : textOf(heading, cell);

/** About how many letters each column needs. Only the longest value of each is formatted. */
export function lengthsOf({ headings, rows, totals }: Sheet): number[] {
  return headings.map((heading, at) => {
    const longest = rows.reduce<Cell>(
      (most, row) => ((row[at]?.length ?? 0) > (most?.length ?? 0) ? row[at] : most),
      null,
    );
    return Math.max(textOf(heading, longest).length, textOf(heading, totals?.[at]).length);
  });
}
